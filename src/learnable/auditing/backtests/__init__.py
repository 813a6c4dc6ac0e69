"""Judges backtests that were made elsewhere: positions, returns, equity curves and lists of trades."""
