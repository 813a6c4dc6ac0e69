"""Estimators, selectors and tuning."""
