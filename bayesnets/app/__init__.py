"""The command line, the report, the explorer and `load`."""
