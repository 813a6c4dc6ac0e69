"""Can this label be learned from price history, and is the score real?"""
