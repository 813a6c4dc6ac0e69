"""The language of formulas. A formula is parsed into terms, and no term can read a later row."""
