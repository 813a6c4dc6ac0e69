"""Fills a snapshot with what a study needs and it does not yet hold."""

import re
from collections.abc import Callable
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pandas as pd
from filelock import FileLock

from learnable.config.sections import Yahoo as Pace
from learnable.core.errors import UserError, listing
from learnable.core.tickers import normal_ticker
from learnable.data.yahoo.snapshot import Snapshot, today, write_whole
from learnable.data.yahoo.stored import Receipt, read_market_caps
from learnable.usercode.loading import load

if TYPE_CHECKING:
    from learnable.data.yahoo.client import Yahoo

# Yahoo's spellings of preferred shares, warrants, units and rights; on Nasdaq, by a fifth letter.
_NOT_COMMON = re.compile(r".+-(P[A-Z]?|W[TS]?[A-Z]?|UN?|R[TI]?)|[A-Z]{4}[WURPON]")
PROGRESS_STEPS = 50


class Download:
    def __init__(self, snapshot: Snapshot, connect: Callable[[], "Yahoo"], say: Callable[[str], None]) -> None:
        """`connect` is called only if something must be fetched, so a complete snapshot works offline."""
        self._snapshot, self._connect, self._say = snapshot, connect, say
        self._client: Yahoo | None = None

    def _yahoo(self, needed: str) -> "Yahoo":
        snapshot = self._snapshot
        if snapshot.finished.exists() and snapshot.date != today():
            raise UserError(
                f"the snapshot {snapshot.folder} lacks {needed}, and a later download is never mixed into it.",
                f"Run `learnable refresh {snapshot.folder.parent.name}` to start a new one; the old one is kept.",
            )
        self._client = self._client or self._connect()
        return self._client

    def market_caps(self) -> pd.DataFrame:
        """All US common stocks, so that a later change of `universe` needs no second ranking."""
        if not self._snapshot.market_caps.exists():
            yahoo = self._yahoo("market caps")
            quotes: list[dict[str, Any]] = []
            total = 1
            while len(quotes) < total:
                page, total = yahoo.largest_us_stocks(len(quotes))
                quotes += page
                self._say(f"market caps: {len(quotes):,} of {total:,}")
            rows = [
                (normal_ticker(quote["symbol"]), quote["marketCap"])
                for quote in quotes
                if quote.get("marketCap")
                and quote.get("quoteType", "EQUITY") == "EQUITY"
                and not _NOT_COMMON.fullmatch(quote["symbol"])
            ]
            caps = pd.DataFrame(rows, columns=["ticker", "market_cap"]).drop_duplicates("ticker")
            if len({quote["symbol"] for quote in quotes}) < 0.9 * total:
                raise UserError(
                    "Yahoo's screener repeated its pages, so the universe is partial.", "Use a labels file."
                )
            self._snapshot.create()
            write_whole(self._snapshot.market_caps, lambda path: caps.to_csv(path, index=False))
        return read_market_caps(self._snapshot)

    def prices(self, tickers: list[str], max_unknown: float) -> None:
        snapshot = self._snapshot
        missing = [ticker for ticker in tickers if not snapshot.has_answer(ticker)]
        for number, ticker in enumerate(missing, start=1):
            bars = self._yahoo(listing(missing, 5)).history(ticker, before=snapshot.date)
            snapshot.create()
            if bars is None:
                write_whole(snapshot.unknown_path(ticker), lambda path: path.touch())
            else:
                write_whole(snapshot.prices_path(ticker), bars.to_parquet)
            if number % max(len(tickers) // PROGRESS_STEPS, 1) == 0 or number == len(missing):
                self._say(f"prices: {len(tickers) - len(missing) + number:,} of {len(tickers):,} tickers")
        unknown = [ticker for ticker in tickers if not snapshot.prices_path(ticker).exists()]
        if len(unknown) > max_unknown * len(tickers):
            # So many denials may be an outage in disguise, so the next run asks again.
            for ticker in unknown if not snapshot.finished.exists() else set(unknown) & set(missing):
                snapshot.unknown_path(ticker).unlink()
            advice = ", or raise yahoo.max_unknown to go on without them" if max_unknown else ""
            raise UserError(
                f"Yahoo has no prices for {len(unknown):,} of {len(tickers):,} tickers: {listing(unknown)}.",
                f"Check their spelling, or try again later{advice}.",
            )
        snapshot.finished.touch()


def fill_snapshot(pace: Pace, folder: str, fill: Callable[[Download, float], list[str]]) -> Receipt:
    """`fill` is the task's function, which asks a Download for what the study needs."""
    snapshot = Snapshot(folder)

    def say(text: str) -> None:
        print(f"Yahoo, {snapshot.folder.parent.name}: {text}", flush=True)

    def connect() -> "Yahoo":
        from learnable.data.yahoo.client import Yahoo

        return Yahoo(pace.session and load(pace.session)(), cache, pace.pause, pace.backoff, pace.retries, say)

    # Hidden files, such as .DS_Store, are in nobody's way.
    held = [path for path in snapshot.folder.glob("[!.]*") if path.name != "manifest.json.draft"]
    if held and not snapshot.identity():
        raise UserError(f"the download would go among files that are not its own: {listing(held)}.", "Move them.")
    # One download at a time, each with a cache of its own, since yfinance's is SQLite.
    with FileLock(".snakemake/learnable/yahoo.lock"), TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        tickers = fill(Download(snapshot, connect, say), pace.max_unknown)
    return {"snapshot": folder, "id": snapshot.identity(), "tickers": tickers}
