"""The figures. Each function takes a study's tables and yields captioned pictures."""
