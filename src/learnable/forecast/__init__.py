"""Applies a finished study to the latest prices."""
