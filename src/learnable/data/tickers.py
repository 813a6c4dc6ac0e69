"""One spelling for each ticker, so that prices and labels join."""

import re

# A to E and K name share classes; other suffixes, such as .L and .TO, name exchanges.
_SHARE_CLASS = re.compile(r"([A-Z]+)(?:[/ ]([A-Z])|\.([A-EK]))")
# Before an exchange, any letter is a class, as are units, warrants, receipts and Canada's preferred series (.PR.A).
_FOREIGN_SHARE_CLASS = re.compile(r"([A-Z0-9]+)[./ ](?:(P)R\.)?([A-Z]|UN|WT|SDB)(\.[A-Z]{1,2})")
_VENDOR_DECORATION = re.compile(
    r"^daily_(adjusted_)?|(_us)?_d$|_daily(_\d+)*$| (stock price history|historical data)$", re.IGNORECASE
)


def normal_ticker(text: str) -> str:
    """`brk.b`, `BRK/B` and `BRK B` become Yahoo's `BRK-B`, and `BT.A.L` its `BT-A.L`. Other text stays as it is."""
    text = text.strip()
    if not re.fullmatch(r"[\w.^=/&-]{1,20}( \w(\.\w{1,2})?)?", text):
        return text
    text = text.upper().removesuffix(".US")
    if match := _FOREIGN_SHARE_CLASS.fullmatch(text):
        return match.expand(r"\1-\2\3\4")
    match = _SHARE_CLASS.fullmatch(text)
    return f"{match[1]}-{match[2] or match[3]}" if match else text


def ticker_of_file(stem: str) -> str:
    """The file's name, less what vendors and browsers add: `spy_us_d (1).csv` is SPY."""
    stem = re.sub(r" \(\d+\)$", "", stem)
    return normal_ticker(_VENDOR_DECORATION.sub("", stem) or stem)
