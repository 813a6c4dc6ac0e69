"""Recognises predictions that were made elsewhere, matches them to prices, and takes them to the judge."""
