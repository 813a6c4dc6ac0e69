"""One spelling for each ticker, so that prices and labels join."""

import re
from collections.abc import Collection, Iterable

# A to E and K name share classes; other suffixes, such as .L and .TO, name exchanges.
_SHARE_CLASS = re.compile(r"([A-Z]+)(?:[/ ]([A-Z])|\.([A-EK]))")
# Before an exchange, any letter is a class, as are units, warrants, receipts and Canada's preferred series (.PR.A).
_FOREIGN_SHARE_CLASS = re.compile(r"([A-Z0-9]+)[./ ](?:(P)R\.)?([A-Z]|UN|WT|SDB)(\.[A-Z]{1,2})")
_VENDOR_DECORATION = re.compile(
    r"^daily_(adjusted_)?|(_us)?_d$|_daily(_\d+)*$| (stock price history|historical data)$", re.IGNORECASE
)


def normal_ticker(text: str) -> str:
    """Returns Yahoo's spelling: `BRK-B` for `brk.b`, `BRK/B` or `BRK B`, and `BT-A.L` for `BT.A.L`.

    Text that is no ticker stays as it is.
    """
    text = text.strip()
    if not re.fullmatch(r"[\w.^=/&-]{1,20}( \w(\.\w{1,2})?)?", text):
        return text
    text = text.upper().removesuffix(".US")
    if match := _FOREIGN_SHARE_CLASS.fullmatch(text):
        return match.expand(r"\1-\2\3\4")
    match = _SHARE_CLASS.fullmatch(text)
    return f"{match[1]}-{match[2] or match[3]}" if match else text


def spelled_like(tickers: Iterable[str], known: Iterable[str]) -> list[str]:
    """Returns the tickers, with numbers spelled as among the known ones: a spreadsheet turns 000001 into 1."""
    tickers = list(tickers)
    known = set(known)
    by_number: dict[str, list[str]] = {}
    for name in known.difference(tickers):
        if name.isdecimal():
            by_number.setdefault(name.lstrip("0"), []).append(name)
    spellings = []
    for ticker in tickers:
        # Each is given out once, so that two tickers never become one.
        same = by_number.pop(ticker.lstrip("0"), []) if ticker.isdecimal() and ticker not in known else []
        spellings.append(same[0] if len(same) == 1 else ticker)
    return spellings


def spellings_like(tickers: Collection[str], known: Iterable[str]) -> dict[str, str]:
    """Returns each of these distinct tickers' spelling among the known ones, to map a column by."""
    return dict(zip(tickers, spelled_like(tickers, known), strict=True))


def ticker_of_file(stem: str) -> str:
    """Returns the file's name, less what vendors and browsers add: `spy_us_d (1).csv` is SPY."""
    stem = re.sub(r" \(\d+\)$", "", stem)
    return normal_ticker(_VENDOR_DECORATION.sub("", stem) or stem)
