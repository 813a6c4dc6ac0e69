"""One sample for each day of each series, labelled by what its price does next."""
