"""What column headers mean."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from learnable.data.frames import Note
from learnable.data.tickers import normal_ticker
from learnable.errors import UserError, listing

# Within a field, an earlier spelling wins over a later one.
_TICKER = (
    "ticker symbol tickersymbol stocksymbol tic permno code stockcode tscode instrument asset security ric "
    "股票代码 证券代码 代码 銘柄コード コード stock"
)
_PRICE_HEADERS = {
    "date": "date datum data fecha tradedate tradingdate observationdate dlycaldt datadate dates 日期 交易日期 日付 "
    "datetime timestamp snappedat opentime day unix",
    "time": "time uhrzeit",
    "ticker": f"{_TICKER} name",
    "open": "open openprice openingprice erster eroffnung eroffn otwarcie ouverture ouv apertura "
    "pxopen openprc dlyopen 开盘 开盘价 開盤價 始値",
    "high": "high highprice hoch najwyzszy plushaut haut maximo massimo max "
    "pxhigh askhi dlyhigh 最高 最高价 最高價 高値",
    "low": "low lowprice tief najnizszy plusbas bas minimo min pxlow bidlo dlylow 最低 最低价 最低價 安値",
    "close": "close closelast closeprice closingprice schlusskurs schluss zamkniecie cloture cierre chiusura "
    "收盘 收盘价 收盤價 終値 pxlast pxclose zuletzt dernier ultimo last lastprice price prc dlyprc",
    "adj_close": "adjclose adjustedclose adjcloseprice closeadj closeadjusted adjustedcloseprice adjustedclosingprice "
    "adjclosingprice adjustedprice adjprice adjusted 調整後終値",
    "volume": "volume stuecke stucke volumen wolumen tickvol vol pxvolume totalvolume tradingvolume tradedvolume "
    "volumetraded sharevolume sharestraded totaltradedquantity tottrdqty dlyvol volumefrom 成交量 成交股數 出来高",
    "total_return": "ret dlyret",
    "factor": "adjfactor",
    "divisor": "cfacpr dlycumfacpr",
    "split": "splitcoefficient splitratio splitfactor split splits",
    "past_split": "stocksplits",
}
# What pandas calls an index that has no name.
ROW_NUMBERS = re.compile(r"|index|level_0|Unnamed: 0(\.\d)?|__index_level_0__")
CRSP_PRICES = {"prc", "dlyprc", "askhi", "bidlo"}
_LABEL_HEADERS = {
    "ticker": f"{_TICKER} issuerticker emittententicker",
    "market_cap": "marketcap marketcapitalization marketcapitalisation mktcap mcap cap capitalization "
    "capitalisation curmktcap marktkapitalisierung 总市值 市值 時価総額 marketvalue marktwert",
    "label": "",
    "asset_class": "assetclass anlageklasse",
}
_MEMBER_HEADERS = {
    "ticker": f"{_TICKER} tickers symbols members member constituents constituent components stocks",
    "date": f"{_PRICE_HEADERS['date']} asof asofdate",
    "start": "start startdate from fromdate begin begindate dateadded datefirstadded added mbrstartdt",
    "end": "end enddate ending to todate thru until dateremoved removed mbrenddt",
}


@lru_cache(maxsize=32_768)
@lru_cache(maxsize=20_000)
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
            plain(spelling): (field, rank)
            for field, text in headers.items()
            for rank, spelling in enumerate(text.split())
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
        return {field: position for field, (_, position) in best.items()}

    def require_mapped(self, headers: Sequence[str], fields: Sequence[str] | None = None) -> None:
        present = {header.strip().casefold() for header in headers}
        for field, header in self.mapping.items():
            # The ticker's mapping may be meant for the study's other file.
            wanted = field in fields if fields else field != "ticker"
            if wanted and header.strip().casefold() not in present:
                key = "label.column" if field == "label" else f"columns.{field}"
                raise UserError(f"{key}: no column is called '{header}'. The headers are: {quoted(headers)}.")


@lru_cache(maxsize=20_000)
def ticker_of_cell(text: str) -> str:
    """Bloomberg's `IBM US Equity` is IBM."""
    return normal_ticker(re.sub(r"(?i) U[SNWQ] Equity$", "", text.strip()))


def unread_notes(files_by_header: Mapping[str, int]) -> list[Note]:
    return [
        Note(f"column '{name}' is not read", "", files, "column left out") for name, files in files_by_header.items()
    ]


def as_setting(header: str) -> str:
    """In quotes, as YAML takes it."""
    return json.dumps(header, ensure_ascii=not header.isprintable())


def quoted(headers: Sequence[str]) -> str:
    return listing((f"'{header[:40]}'" for header in headers if header), 30)


def price_vocabulary(mapping: Mapping[str, str]) -> Vocabulary:
    return Vocabulary(_PRICE_HEADERS, mapping)


def key_vocabulary(mapping: Mapping[str, str]) -> Vocabulary:
    return Vocabulary({field: _PRICE_HEADERS[field] for field in ("date", "time", "ticker")}, mapping)


def member_vocabulary(mapping: Mapping[str, str]) -> Vocabulary:
    return Vocabulary(_MEMBER_HEADERS, mapping)


def label_vocabulary(mapping: Mapping[str, str]) -> Vocabulary:
    return Vocabulary(_LABEL_HEADERS, mapping)
