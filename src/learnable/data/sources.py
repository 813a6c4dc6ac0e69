"""Reads whichever source a study names."""

from typing import Any

from learnable.config.study import Study
from learnable.data.cleaning import clean_prices
from learnable.data.files.prices import read_price_files
from learnable.data.frames import Loaded
from learnable.data.simulated import simulated_listings, simulated_prices
from learnable.data.yahoo.stored import Receipt, snapshot_prices
from learnable.errors import UserError, listing


def read_source(study: Study, receipt: Receipt | None, all_required: bool = True) -> Loaded:
    """The prices of the study's `tickers`, as the source has them."""
    prices, notes = _read(study, receipt)
    if not study.tickers:
        return Loaded(prices, notes)
    held = set(prices["ticker"].unique())
    missing = sorted(set(study.tickers) - held)
    if missing and (all_required or len(missing) == len(study.tickers)):
        raise UserError(
            f"tickers: no prices for {listing(missing)}. The source holds {listing(sorted(held)) or 'none'}. "
            "Correct the list, or leave it empty to take all."
        )
    wanted = {"", *study.tickers}
    return Loaded(prices[prices["ticker"].isin(study.tickers)], [note for note in notes if note.ticker in wanted])


def _read(study: Study, receipt: Receipt | None) -> Loaded:
    match study.prices:
        case Loaded():
            return study.prices
        case str("simulated"):
            return (simulated_listings if study.NEEDS_DELISTINGS else simulated_prices)(study.seed)
        case str("sample"):
            from learnable.data.sample import sample_prices

            return sample_prices()
        case str("yahoo"):
            assert receipt
            return snapshot_prices(receipt)
    return read_price_files(study.prices, **study.habits())


def clean_source(receipt: Receipt | None, study: Study) -> Loaded:
    prices, notes = read_source(study, receipt)
    prices, faults = clean_prices(prices)
    return Loaded(prices, notes + faults)


def download_listed(download: Any, max_unknown: float, study: Study) -> list[str]:
    download.prices(study.tickers, 0)
    return study.tickers
