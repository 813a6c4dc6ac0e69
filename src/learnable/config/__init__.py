"""Typed settings, checked before any job starts."""
