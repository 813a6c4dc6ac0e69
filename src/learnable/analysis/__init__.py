"""Builds each study's tables and findings from its stored samples and predictions."""
