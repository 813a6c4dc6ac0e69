"""Finds the user's functions and classes, and keeps them as they are on disk."""
