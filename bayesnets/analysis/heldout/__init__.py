"""Scoring models on rows that they never saw.

A `Problem` is a table whose labels are converted once. `Splits` say which rows train and which
are held out. A `Fold` is one split with its bins and states learned from the training side alone.
A `Learner` turns a fold into a `Prediction`, and `HeldOut` turns those into scores and intervals.
"""
