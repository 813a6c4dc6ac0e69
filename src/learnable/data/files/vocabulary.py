"""What column headers mean."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from learnable.errors import UserError, listing

# Within a field, an earlier spelling wins over a later one.
_TICKER = "ticker symbol tic permno code instrument stock"
_PRICE_HEADERS = {
    "date": "date datum data fecha tradedate tradingdate datetime timestamp day",
    "time": "time uhrzeit",
    "ticker": f"{_TICKER} name",
    "open": "open openprice openingprice erster eroffnung eroffn otwarcie ouverture ouv apertura",
    "high": "high highprice hoch najwyzszy plushaut haut maximo massimo max",
    "low": "low lowprice tief najnizszy plusbas bas minimo min",
    "close": "close closelast closeprice closingprice schlusskurs schluss zamkniecie cloture cierre chiusura "
    "zuletzt dernier ultimo last lastprice price prc",
    "adj_close": "adjclose adjustedclose adjcloseprice closeadj closeadjusted adjustedcloseprice adjustedclosingprice "
    "adjclosingprice adjustedprice adjprice adjusted",
    "volume": "volume stuecke stucke volumen wolumen tickvol vol",
}
_LABEL_HEADERS = {
    "ticker": f"{_TICKER} issuerticker emittententicker",
    "market_cap": "marketcap marketcapitalization marketcapitalisation mktcap mcap cap marketvalue marktwert",
    "label": "",
    "asset_class": "assetclass anlageklasse",
}


@lru_cache(maxsize=4096)
def plain(header: str) -> str:
    """Letters and digits only, less a unit in brackets and Alpha Vantage's numbering: `4. close (USD)`."""
    text = re.sub(r"^\d\w?\. |(?<=\w)\s*\([^()]*\)$", "", header.strip())
    return "".join(c for c in unicodedata.normalize("NFKD", text).casefold() if c.isalnum())


class Vocabulary:
    def __init__(self, headers: dict[str, str], mapping: Mapping[str, str]) -> None:
        """`mapping` is the user's `columns:`, from field to header. It outranks the built-in spellings."""
        self.mapping = {field: header for field, header in mapping.items() if field in headers}
        self._mapped = {header.strip().casefold(): field for field, header in self.mapping.items()}
        self._known = {
            spelling: (field, rank) for field, text in headers.items() for rank, spelling in enumerate(text.split())
        }

    def _meaning(self, header: str) -> tuple[str | None, int]:
        if field := self._mapped.get(header.strip().casefold()):
            return field, -1
        return self._known.get(plain(header), (None, 0))

    def field(self, header: str) -> str | None:
        return self._meaning(header)[0]

    def score(self, row: Sequence[str]) -> int:
        """How much a row looks like a header."""
        return len({self.field(cell) for cell in row} - {None})

    def positions(self, headers: Sequence[str]) -> dict[str, int]:
        """The column of each field that the headers hold."""
        meanings = [(*self._meaning(header), position) for position, header in enumerate(headers)]
        best: dict[str, tuple[int, int]] = {}
        for field, rank, position in sorted((m for m in meanings if m[0]), key=lambda m: m[1:]):
            assert field
            if field in best and best[field][0] == rank:
                raise UserError(f"two columns are called '{headers[position]}'. Rename or delete one.")
            best.setdefault(field, (rank, position))
        for field, header in self.mapping.items():
            # The ticker's mapping may be meant for the study's other file.
            if field != "ticker" and best.get(field, (0,))[0] != -1:
                key = "label.column" if field == "label" else f"columns.{field}"
                raise UserError(f"{key}: no column is called '{header}'. The headers are: {quoted(headers)}.")
        return {field: position for field, (_, position) in best.items()}

    def unknown_headers(self, headers: Sequence[str], lacking: list[str]) -> UserError:
        spare = [header for header in headers if header and not self.field(header)]
        examples = [*spare, *["its header"] * len(lacking)]
        mapping = ", ".join(f'{field}: "{header}"' for field, header in zip(lacking, examples, strict=False))
        return UserError(
            f"no {' or '.join(lacking)} column is among the headers {quoted(headers)}. "
            f"Say which it is in the study's settings, for example `columns: {{{mapping}}}`."
        )


def quoted(headers: Sequence[str]) -> str:
    return listing((f"'{header[:40]}'" for header in headers if header), 30)


def price_vocabulary(mapping: Mapping[str, str]) -> Vocabulary:
    return Vocabulary(_PRICE_HEADERS, mapping)


def label_vocabulary(mapping: Mapping[str, str]) -> Vocabulary:
    return Vocabulary(_LABEL_HEADERS, mapping)
