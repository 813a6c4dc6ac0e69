"""Price and label sources, and their quality checks."""
