"""Turns settings into jobs, and knows which jobs are out of date."""
