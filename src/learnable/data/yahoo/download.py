"""Fills a snapshot with what a study needs and it does not yet hold."""

import re
from collections.abc import Callable
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pandas as pd
from filelock import FileLock

from learnable.config.sections import Yahoo as Pace
from learnable.core.errors import UserError, listing
from learnable.core.tickers import normal_ticker
from learnable.data.yahoo.snapshot import Snapshot, today, write_whole
from learnable.data.yahoo.stored import Downloaded, read_market_caps
from learnable.usercode.loading import load

if TYPE_CHECKING:
    from learnable.data.yahoo.client import Quote, Yahoo

# Yahoo's spellings of preferred shares, warrants, units and rights; on Nasdaq, by a fifth letter.
_NOT_COMMON = re.compile(r".+-(P[A-Z]?|W[TS]?[A-Z]?|UN?|R[TI]?)|[A-Z]{4}[WURPON]")
PROGRESS_STEPS = 50
# The screener's pages shift a little as prices move. With fewer distinct stocks than this, it has repeated them.
_LEAST_DISTINCT_SHARE = 0.9


class Download:
    """Asks Yahoo for what one snapshot lacks."""

    def __init__(self, snapshot: Snapshot, connect: Callable[[], Yahoo], say: Callable[[str], None]) -> None:
        """`connect` is called only if something must be fetched, so a complete snapshot works offline."""
        self._snapshot = snapshot
        self._connect = connect
        self._say = say
        self._client: Yahoo | None = None

    def _yahoo(self, needed: str) -> Yahoo:
        """Returns the client, unless the snapshot was finished on an earlier day."""
        snapshot = self._snapshot
        if snapshot.finished.exists() and snapshot.date != today():
            raise UserError(
                f"the snapshot {snapshot.folder} lacks {needed}, and a later download is never mixed into it.",
                f"Run `learnable refresh {snapshot.folder.parent.name}` to start a new one; the old one is kept.",
            )
        if self._client is None:
            self._client = self._connect()
        return self._client

    def market_caps(self) -> pd.DataFrame:
        """Returns those of all US common stocks, so that a later change of `universe` needs no second ranking."""
        if not self._snapshot.market_caps.exists():
            quotes = [quote for quote in self._all_quotes() if quote.get("marketCap") and _is_common_stock(quote)]
            rows = [(normal_ticker(quote["symbol"]), quote["marketCap"]) for quote in quotes]
            caps = pd.DataFrame(rows, columns=["ticker", "market_cap"]).drop_duplicates("ticker")
            self._snapshot.create()
            write_whole(self._snapshot.market_caps, lambda path: caps.to_csv(path, index=False))
        return read_market_caps(self._snapshot)

    def _all_quotes(self) -> list[Quote]:
        """Returns the screener's quotes, from all its pages."""
        yahoo = self._yahoo("market caps")
        quotes: list[Quote] = []
        while True:
            page, total = yahoo.largest_us_stocks(offset=len(quotes))
            quotes += page
            self._say(f"market caps: {len(quotes):,} of {total:,}")
            if len(quotes) >= total:
                break
        if len({quote["symbol"] for quote in quotes}) < _LEAST_DISTINCT_SHARE * total:
            raise UserError("Yahoo's screener repeated its pages, so the universe is partial.", "Use a labels file.")
        return quotes

    def prices(self, tickers: list[str], max_unknown: float) -> None:
        """Stores the tickers' prices. It is an error if Yahoo lacks a greater share of them than `max_unknown`."""
        snapshot = self._snapshot
        missing = [ticker for ticker in tickers if not snapshot.has_answer(ticker)]
        held = len(tickers) - len(missing)
        tickers_a_step = max(len(tickers) // PROGRESS_STEPS, 1)
        for number, ticker in enumerate(missing, start=1):
            bars = self._yahoo(listing(missing, 5)).history(ticker, before=snapshot.date)
            self._store(ticker, bars)
            if number % tickers_a_step == 0 or number == len(missing):
                self._say(f"prices: {held + number:,} of {len(tickers):,} tickers")

        unknown = [ticker for ticker in tickers if not snapshot.prices_path(ticker).exists()]
        if len(unknown) > max_unknown * len(tickers):
            self._forget_denials(unknown, missing)
            advice = ", or raise yahoo.max_unknown to go on without them" if max_unknown else ""
            raise UserError(
                f"Yahoo has no prices for {len(unknown):,} of {len(tickers):,} tickers: {listing(unknown)}.",
                f"Check their spelling, or try again later{advice}.",
            )
        snapshot.finished.touch()

    def _store(self, ticker: str, bars: pd.DataFrame | None) -> None:
        """Writes a ticker's bars, or the mark that Yahoo has none."""
        self._snapshot.create()
        if bars is None:
            write_whole(self._snapshot.unknown_path(ticker), lambda path: path.touch())
        else:
            write_whole(self._snapshot.prices_path(ticker), bars.to_parquet)

    def _forget_denials(self, unknown: list[str], just_asked: list[str]) -> None:
        """Makes the next run ask again, since many denials may be an outage. Those of a finished download stand."""
        if self._snapshot.finished.exists():
            unknown = list(set(unknown) & set(just_asked))
        for ticker in unknown:
            self._snapshot.unknown_path(ticker).unlink()


def _is_common_stock(quote: Quote) -> bool:
    return quote.get("quoteType", "EQUITY") == "EQUITY" and not _NOT_COMMON.fullmatch(quote["symbol"])


def fill_snapshot(pace: Pace, folder: str, fill: Callable[[Download, float], list[str]]) -> Downloaded:
    """Returns what the snapshot then holds. `fill` is the task's function, which asks for what the study needs."""
    snapshot = Snapshot(folder)

    def say(text: str) -> None:
        print(f"Yahoo, {snapshot.folder.parent.name}: {text}", flush=True)

    def connect() -> Yahoo:
        from learnable.data.yahoo.client import Yahoo

        session = load(pace.session)() if pace.session else None
        return Yahoo(session, cache, pace.pause, pace.backoff, pace.retries, say)

    # Hidden files, such as .DS_Store, are in nobody's way.
    held = [path for path in snapshot.folder.glob("[!.]*") if path.name != "manifest.json.draft"]
    if held and not snapshot.identity():
        raise UserError(f"the download would go among files that are not its own: {listing(held)}.", "Move them.")
    # One download at a time, each with a cache of its own, since yfinance's is SQLite.
    with FileLock(".snakemake/learnable/yahoo.lock"), TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        tickers = fill(Download(snapshot, connect, say), pace.max_unknown)
    return {"snapshot": folder, "id": snapshot.identity(), "tickers": tickers}
