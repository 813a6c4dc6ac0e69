"""Judges predictions made elsewhere, as the `signals` of a study that has them under `extra`."""
