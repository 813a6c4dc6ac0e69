"""The kinds of study. Each is one folder, and no code outside this one asks which it serves."""
