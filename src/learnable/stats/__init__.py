"""Metrics, intervals, tests and verdicts, from stored predictions."""
