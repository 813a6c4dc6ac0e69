def new_high(bars):
    """Whether any of the next five closes tops those of the last 20 days."""
    close = bars["adj_close"]
    return close.rolling(5).max().shift(-5) > close.rolling(20).max()
