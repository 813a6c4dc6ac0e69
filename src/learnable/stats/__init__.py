"""Estimates, their errors, and `judge`. Nothing here knows a task, a protocol or a config."""
