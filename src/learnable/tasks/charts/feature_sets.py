"""The feature sets that a charts study can name."""

from functools import partial

from learnable.core.variants import BuiltIn, meanings, split_name
from learnable.features import baselines, dft, returns
from learnable.features.specs import ComputeFeatures
from learnable.features.windows import by_cohort

# A config puts a whole number in place of K.
_COUNTED = {
    "modulus_K": BuiltIn(dft.modulus, "the sizes of the first K terms of the chart's Fourier transform (DFT)"),
    "complex_K": BuiltIn(dft.complex_parts, "the first K DFT terms, real and imaginary: the waves and their timing"),
    "returns_modulus_K": BuiltIn(returns.returns_modulus, "the sizes of the first K DFT terms of the log returns"),
    "returns_complex_K": BuiltIn(returns.returns_complex, "the first K DFT terms of the log returns"),
}
_PLAIN = {
    "raw": BuiltIn(dft.raw, "the scaled prices themselves; the benchmark for the DFT"),
    "volatility": BuiltIn(baselines.volatility, "the standard deviation of the window's daily log returns"),
    "price_level": BuiltIn(baselines.price_level, "the window's last price"),
    "distinct_prices": BuiltIn(
        baselines.distinct_prices, "how many different prices it holds; cheap shares hold fewer"
    ),
    "return_stats": BuiltIn(returns.return_stats, "volatility, moments and ties to other stocks, as percentiles"),
    "log_returns": BuiltIn(returns.log_returns, "the window's daily log returns"),
}
MEANINGS = meanings(_COUNTED) | meanings(_PLAIN)


def built_in_features(name: str, length: int) -> ComputeFeatures:
    """Returns the function of a feature set, for windows of this length."""
    family, count = split_name(name)
    if count is None:
        return partial(by_cohort, _PLAIN[name].function, length)
    return partial(by_cohort, partial(_COUNTED[family].function, count=count), length)
