"""Answers as people see them: labelled tables, text, plots and graphs."""
