"""Lists of trades. Each program's file has a thin reader, and all give the one table of `table.py`."""
