"""Price and label files, as vendors export them and spreadsheets save them."""
