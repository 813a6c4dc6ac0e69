"""alphalens's side of benchmarks/audit.py, which runs it in alphalens's own environment."""

from alphalens import performance, utils


def audit(scores, prices, horizon, delay):
    """Rank IC, quantile returns and turnover. alphalens buys at the price in the score's own row, hence the shift."""
    # The default filter_zscore looks ahead.
    table = utils.get_clean_factor_and_forward_returns(
        scores, prices.shift(-delay).iloc[:-delay], periods=[horizon], quantiles=5, filter_zscore=None
    )
    performance.mean_return_by_quantile(table)
    for quantile in (1, 5):
        performance.quantile_turnover(table["factor_quantile"], quantile, horizon)
    return performance.factor_information_coefficient(table).mean().item()
