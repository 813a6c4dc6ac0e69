import pandas as pd

from learnable.data.frames import Loaded, Note, notes_table, write_prices
from learnable.data.quality import check_prices, drop_filled_days
from learnable.errors import UserError, listing
from learnable.job import Job
from learnable.loading import load
from learnable.tasks.charts import keep_calendar


def charts(job: Job) -> None:
    prices, notes = _read(job, all_required=False)
    prices = keep_calendar(prices, job.settings["history"], job.settings["end"])
    prices, faults = check_prices(prices)
    _write(job, prices, notes + faults)


def direction(job: Job) -> None:
    prices, notes = _read(job, all_required=True)
    prices, faults = check_prices(prices)
    prices, filled = drop_filled_days(prices)
    _write(job, prices, notes + faults + filled)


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


def _write(job: Job, prices: pd.DataFrame, notes: list[Note]) -> None:
    write_prices(prices, job.outputs["prices"])
    notes_table(notes).to_parquet(job.outputs["quality"])
