"""Reads whichever source a study names."""

from learnable.config.study import FileSettings, Study, is_yahoo
from learnable.core.errors import UserError, blaming, listing
from learnable.core.notes import Note
from learnable.core.panel import DELISTING_RETURN
from learnable.data.files.prices import read_price_files
from learnable.data.files.vocabulary import key_vocabulary, plain
from learnable.data.frames import COLUMNS, FURTHER, NOT_READ, Loaded, of_table
from learnable.data.simulated import simulated_listings, simulated_prices
from learnable.data.yahoo.stored import Downloaded, snapshot_prices

_TICKER_HEADERS = ("ticker", "symbol", "tic")


def read_source(study: Study, downloaded: Downloaded | None, all_required: bool = True) -> Loaded:
    """Returns the prices of the study's `tickers`, as the source has them."""
    prices, notes = _read(study, downloaded)
    if not study.tickers:
        return Loaded(prices, notes)
    held = set(prices["ticker"].unique())
    missing = sorted(set(study.tickers) - held)
    if len(missing) == len(study.tickers):
        refuse_for_other_tickers(notes, study, f"they have none of the study's tickers ({listing(missing, 5)}).")
    if missing and (all_required or len(missing) == len(study.tickers)):
        raise UserError(
            f"no prices for {listing(missing)}. The source holds {listing(sorted(held)) or 'none'}.",
            "Correct the list, or leave it empty to take all.",
            setting="tickers",
        )
    wanted = {"", *study.tickers}
    return Loaded(prices[prices["ticker"].isin(study.tickers)], [note for note in notes if note.ticker in wanted])


def refuse_for_other_tickers(notes: list[Note], file_settings: FileSettings, problem: str) -> None:
    """Offers the prices' unread column of tickers, if they have one, as CRSP's files do beside PERMNO."""
    keys = key_vocabulary(file_settings.reader_options()["columns"])
    unread = [note.column for note in notes if note.action == NOT_READ and plain(note.column) in _TICKER_HEADERS]
    if unread:
        advice = f"If those are in the column '{unread[0]}', and none is reused, set "
        raise UserError(problem, advice, keys.option(ticker=unread[0]), ".", setting="prices")


def _read(study: Study, downloaded: Downloaded | None) -> Loaded:
    if is_yahoo(study.prices):
        assert downloaded
        return snapshot_prices(downloaded)
    return read_prices_from(study.prices, study, study.seed, study.NEEDS_DELISTINGS)


def read_prices_from(
    source: object, file_settings: FileSettings, seed: int = 0, with_delistings: bool = False
) -> Loaded:
    """Returns the prices of files, of a table in memory, of the `sample`, or of the `simulated` market."""
    match source:
        case str("simulated"):
            return simulated_listings(seed) if with_delistings else simulated_prices(seed)
        case str("sample"):
            from learnable.data.sample import sample_prices

            return sample_prices()
    with blaming("prices"):
        prices, notes = read_price_files(source, **file_settings.reader_options())
    further = [name for name in prices if name not in (*COLUMNS, DELISTING_RETURN)]
    notes += [Note(f"column '{name}' is no standard one", "", 1, FURTHER, column=name) for name in further]
    return Loaded(prices, of_table("prices", notes))
