"""Finds the column that tells one security from another, by its header and its values."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from learnable.core.errors import Option, UserError, either
from learnable.core.tickers import spelled_like
from learnable.data.files.cells import Cells, distinct, encoded
from learnable.data.files.date_columns import first_texts
from learnable.data.files.vocabulary import Vocabulary, plain, quoted, ticker_of_cell

IDENTIFIER = re.compile(
    r"(?i)permco|gvkey|iid|n?cusip|cik|sedol|isin|wkn|(h?sic|shr|h?exch|dlst|dist)cd|sic|naics|(.*[ _])?id"
)
# Unlike a CUSIP or a name, these stay with a security for life.
_PERMANENT = re.compile(r"perm(a?ticker|id)|gvkey|(composite)?figi|sid|(sec|security|asset|stock|instrument|company)id")
_SYMBOL = re.compile(r"(?!-?\d*[.,]\d*[1-9]\d*$)[\w.^=/& -]{1,24}")
_VALUES_JUDGED = 2000


def holds_symbols(cells: Cells) -> bool:
    """Returns whether the first cells could be tickers: short words or whole numbers."""
    texts = first_texts(cells)
    return bool(texts) and all(map(_SYMBOL.fullmatch, texts))


def holds_numbers_only(cells: Cells) -> bool:
    return all(re.fullmatch(r"[-+\d.,eE]+", text) for text in first_texts(cells))


def has_repeats(dates: Cells) -> bool:
    """Returns whether many rows share their date, as those of several tickers do."""
    return len(pc.unique(dates)) < 0.8 * (len(dates) - dates.null_count)


def share_known(cells: Cells, known: Collection[str]) -> float:
    """Returns the share of the column's values that are known tickers, or of those that it holds if that is more."""
    values = {ticker_of_cell(text) for text in distinct(cells, max(_VALUES_JUDGED, 10 * len(known)))}
    found = set(spelled_like(values, known)).intersection(known)
    return len(found) / max(min(len(values), len(known)), 1)


def choose_ticker(
    header: Sequence[str], body: pa.Table, named: list[int], spare: list[int], known: Collection[str], keys: Vocabulary
) -> int | None:
    """Returns the column that holds the prices' tickers, or failing that the first that is `named` as a ticker."""
    if named and (keys.is_mapped(header[named[0]], "ticker") or not len(known)):
        return named[0]
    for n in named:
        if share_known(body[n], known) > 0.5:
            return n
    # A rank or a count can equal some stock codes, but is no reason to pass over a column that is named.
    spare = [n for n in spare if holds_symbols(body[n]) and not (named and holds_numbers_only(body[n]))]
    matching = [n for n in spare if share_known(body[n], known) > 0.5]
    if len(matching) > 1:
        raise which_ticker(f"{quoted([header[n] for n in matching])} all hold tickers.", header, matching, keys)
    return next(iter([*matching, *named]), None)


def separating(body: pa.Table, date: int, spare: list[int]) -> list[int]:
    """Returns the columns that tell apart the rows of each date, with values that recur from date to date."""
    days = encoded(body[date])[0].astype(np.int64)
    found = []
    for n in spare:
        if holds_symbols(body[n]):
            codes, texts = encoded(body[n])
            pairs = len(np.unique(days * len(texts) + codes))
            if len(texts) <= len(codes) / 2 and pairs > 0.99 * len(codes):
                found.append(n)
    return found


def require_one_identity(
    header: Sequence[str], body: pa.Table, ticker: int, spare: list[int], keys: Vocabulary
) -> None:
    """Asks where one ticker has two permanent identifiers, since it would join two securities' prices."""
    if keys.is_mapped(header[ticker], "ticker") or "permno" in plain(header[ticker]):
        return
    for n in spare:
        is_a_ticker = keys.field(header[n]) == "ticker" and plain(header[n]) not in ("name", "security", "uniqueid")
        if not is_a_ticker and not _PERMANENT.fullmatch(plain(header[n])):
            continue
        rows = body.filter(body[n].is_valid())
        codes, tickers = encoded(rows[ticker])
        identities, texts = encoded(rows[n])
        owners = np.unique(codes.astype(np.int64) * len(texts) + identities) // max(len(texts), 1)
        if len(shared := owners[1:][np.diff(owners) == 0]):
            problem = f"the '{header[ticker]}' {tickers[shared[0]]} has more than one '{header[n]}', so may be reused."
            raise which_ticker(problem, header, [n, ticker], keys)


def which_ticker(problem: str, header: Sequence[str], columns: list[int], keys: Vocabulary) -> UserError:
    return UserError(problem, *ticker_advice([header[n] for n in columns], keys))


def ticker_advice(headers: Sequence[str], keys: Vocabulary) -> list[str | Option]:
    """Returns advice that offers each of these columns as the ticker."""
    if not all(headers):
        return ["Give the column of tickers the header `ticker`."]
    choices = either(keys.option(ticker=name) for name in headers)
    return ["Say which column tells the securities apart: ", *choices, "."]
