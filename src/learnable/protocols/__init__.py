"""Splitters: which samples train, and which test."""
