"""A whole study: its settings, its stages and its result."""
