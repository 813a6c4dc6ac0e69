"""Estimators, selectors, and the one tune-and-fit. `built_in.py` lists those that a config can name."""
