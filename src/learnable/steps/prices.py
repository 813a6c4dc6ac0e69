import pandas as pd

from learnable.data.cleaning import clean_prices
from learnable.data.frames import Loaded, Note, notes_table, write_prices
from learnable.errors import UserError, listing
from learnable.job import Job
from learnable.loading import load


def charts(job: Job) -> None:
    prices, notes = _read(job, all_required=False)
    if end := job.settings["end"]:
        prices = prices[prices["date"] <= end]
    _clean_and_write(job, prices, notes)


def direction(job: Job) -> None:
    _clean_and_write(job, *_read(job, all_required=True))


def _read(job: Job, all_required: bool) -> Loaded:
    source, wanted = job.settings["source"], job.settings["tickers"]
    prices, notes = load(source["target"])(**source["args"])
    if not wanted:
        return Loaded(prices, notes)
    held = set(prices["ticker"].unique())
    missing = sorted(set(wanted) - held)
    if missing and (all_required or len(missing) == len(wanted)):
        raise UserError(
            f"tickers: no prices for {listing(missing)}. The source holds {listing(sorted(held)) or 'none'}. "
            "Correct the list, or leave it empty to take all."
        )
    return Loaded(prices[prices["ticker"].isin(wanted)], [note for note in notes if note.ticker in ("", *wanted)])


def _clean_and_write(job: Job, prices: pd.DataFrame, notes: list[Note]) -> None:
    prices, faults = clean_prices(prices)
    write_prices(prices, job.outputs["prices"])
    notes_table(notes + faults).to_parquet(job.outputs["quality"])
