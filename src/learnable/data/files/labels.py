"""Reads lists of tickers and sizes: plain ones, Nasdaq's, and iShares holdings."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from learnable.data.files.numbers import decimal_mark, to_numbers
from learnable.data.files.paths import find_files
from learnable.data.files.sheets import naming, read_sheet
from learnable.data.files.vocabulary import Vocabulary, label_vocabulary
from learnable.data.frames import Loaded, Note
from learnable.data.tickers import normal_ticker
from learnable.errors import UserError

# Share classes that iShares writes with no separator.
_JOINED_CLASSES = {
    ticker.replace("-", ""): ticker
    for ticker in "BRK-B BF-A BF-B LEN-B HEI-A MOG-A GEF-B CWEN-A UHAL-B LGF-A LGF-B CRD-A JW-A BH-A".split()  # noqa: SIM905
}


def read_label_files(
    source: str, columns: Mapping[str, str] | None = None, decimal: str | None = None, column: str | None = None
) -> Loaded:
    """One row for each ticker, with its `market_cap` or, given a `column`, that column's text as `label`."""
    vocabulary = label_vocabulary({**(columns or {}), **({"label": column} if column else {})})
    frames = []
    for path in find_files(source):
        with naming(path):
            frames.append(_read_file(path, vocabulary, decimal))
    rows = pd.concat(frames, ignore_index=True)
    labels = rows.dropna().drop_duplicates().reset_index(drop=True)
    clash = labels[labels["ticker"].duplicated(keep=False)].sort_values("ticker", kind="stable")
    if len(clash):
        (ticker, first), (_, second) = clash.head(2).to_numpy()
        raise UserError(f"{source}: {ticker} is listed twice, as {first} and as {second}. Keep one row.")
    if labels.empty:
        raise UserError(f"{source}: no ticker has a label.")
    unlabelled = sorted(set(rows["ticker"]) - set(labels["ticker"]))
    return Loaded(labels, [Note("listed ticker with no label", ticker, 1, "ticker left out") for ticker in unlabelled])


def _read_file(path: Path, vocabulary: Vocabulary, decimal: str | None) -> pd.DataFrame:
    _, header, body, delimiter = read_sheet(path, vocabulary.score)
    fields = vocabulary.positions(header)
    wanted = "label" if "label" in fields else "market_cap"
    if lacking := [field for field in ("ticker", wanted) if field not in fields]:
        raise vocabulary.unknown_headers(header, lacking)
    tickers = body[fields["ticker"]].astype("str").fillna("").map(normal_ticker)
    cells = body[fields[wanted]]
    keep = ~tickers.isin(["", "-", "--", "TOTAL", normal_ticker(header[fields["ticker"]])])
    # A footer is a sentence with no size.
    keep &= ~tickers.str.contains(" ") | cells.astype("str").str.fullmatch(r"\D{0,4}\d.*")
    holdings = "asset_class" in fields
    if holdings:
        keep &= body[fields["asset_class"]].astype("str").str.strip().str.lower().isin(["equity", "aktien"])
        tickers = tickers.replace(_JOINED_CLASSES)
    if wanted == "label":
        text = cells[keep].astype("str").str.strip()
        return pd.DataFrame(
            {"ticker": tickers[keep], "label": text.mask(text.str.lower().isin(["", "-", "n/a", "#n/a"]))}
        )
    caps = to_numbers(cells[keep], decimal_mark([cells[keep]], decimal, delimiter), header[fields["market_cap"]])
    table = pd.DataFrame({"ticker": tickers[keep], "market_cap": caps.where((caps > 0) & np.isfinite(caps))})
    # A fund may hold one company in several lots.
    return table.drop_duplicates().groupby("ticker", as_index=False).sum(min_count=1) if holdings else table
