"""How each kind of study makes its samples and labels."""
