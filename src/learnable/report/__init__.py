"""Figures and the page. Reads tables only."""
