"""Protocols: which samples train, and which test. `protocols.py` lists them."""
