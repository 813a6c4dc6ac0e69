"""What column headers mean."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from learnable.core.errors import Option, UserError, listing
from learnable.core.notes import Note
from learnable.core.tickers import normal_ticker
from learnable.data.frames import NOT_READ

# The user's `columns`: a header for each field, and under `ignore` a list of headers.
type ColumnMapping = Mapping[str, str | list[str]]

# Within a field, an earlier spelling wins over a later one.
_TICKER = (
    "permno lpermno ticker symbol tickersymbol stocksymbol tic code stockcode tscode securitiescode securitycode "
    "localcode instrument asset security ric uniqueid "
    "股票代码 证券代码 代码 銘柄コード コード 종목코드 단축코드 티커 stock"
)
_PRICE_HEADERS = {
    "date": "date datum data fecha tradedate tradingdate observationdate dlycaldt datadate dates 日期 交易日期 日付 "
    "날짜 일자 exchangedate datetime timestamp snappedat opentime windowstart day unix",
    "time": "time uhrzeit",
    "ticker": f"{_TICKER} name",
    "open": "open openprice openingprice erster eroffnung eroffn otwarcie ouverture ouv apertura "
    "pxopen openprc dlyopen 开盘 开盘价 開盤價 始値 시가 priceopen trpriceopen tropenprice",
    "high": "high highprice hoch najwyzszy plushaut haut maximo massimo max "
    "pxhigh askhi dlyhigh 最高 最高价 最高價 高値 고가 high1 pricehigh trpricehigh trhighprice",
    "low": "low lowprice tief najnizszy plusbas bas minimo min pxlow bidlo dlylow 最低 最低价 最低價 安値 "
    "저가 low1 pricelow trpricelow trlowprice",
    "close": "close closelast closeprice closingprice schlusskurs schluss zamkniecie cloture cierre chiusura "
    "收盘 收盘价 收盤價 終値 종가 pxlast pxclose priceclose trpriceclose trcloseprice trdprc1 "
    "zuletzt dernier ultimo last lastprice price prc dlyprc dlyclose prccd",
    "adj_close": "adjclose adjustedclose adjcloseprice closeadj closeadjusted adjustedcloseprice adjustedclosingprice "
    "adjclosingprice adjustedprice adjprice adjusted 調整後終値 adjustmentclose adjc 수정종가 수정주가",
    "volume": "volume stuecke stucke volumen wolumen tickvol vol pxvolume totalvolume tradingvolume tradedvolume "
    "volumetraded sharevolume sharestraded totaltradedquantity tottrdqty dlyvol volumefrom 成交量 成交股數 出来高 "
    "거래량 acvoluns trvolume",
    "total_return": "ret dlyret",
    "delisted": "dlydelflg",
    "factor": "adjfactor adjustmentfactor",
    "divisor": "cfacpr dlycumfacpr ajexdi",
    "split": "splitcoefficient splitratio splitfactor split splits",
    "past_split": "stocksplits",
}
# What pandas calls an index that has no name.
ROW_NUMBERS = re.compile(r"|index|level_0|Unnamed: 0(\.\d)?|__index_level_0__")
CRSP_PRICES = {"prc", "dlyprc", "dlyclose", "askhi", "bidlo"}
# Of the cash that is paid for a share, on the first day that it trades without it.
_PAYOUTS = {
    *("dividend", "dividends", "exdividend", "div", "divs", "divcash", "cashdividend", "cashdividends", "capitalgains"),
    *("dividendamount", "dividendcash", "divamt", "divd", "dlyorddivamt", "dividende", "dividendo"),
}
_LABEL_HEADERS = {
    "ticker": f"{_TICKER} issuerticker emittententicker",
    "market_cap": "marketcap marketcapitalization marketcapitalisation mktcap mcap cap capitalization "
    "capitalisation curmktcap marktkapitalisierung 总市值 市值 時価総額 시가총액 marketvalue marktwert",
    "label": "",
    "asset_class": "assetclass anlageklasse",
}
_MEMBER_HEADERS = {
    "ticker": f"{_TICKER} tickers symbols members member constituents constituent components stocks",
    "date": f"{_PRICE_HEADERS['date']} asof asofdate",
    "start": "start startdate from fromdate begin begindate dateadded datefirstadded added mbrstartdt",
    "end": "end enddate ending to todate thru until dateremoved removed mbrenddt",
    "member": "",
}


@lru_cache(maxsize=20_000)
def plain(header: str) -> str:
    """Returns the letters and digits, less a unit in brackets and Alpha Vantage's numbering: `4. close (USD)`."""
    text = re.sub(r"^\d\w?\. |(?<=\w)\s*\([^()]*\)$", "", header.strip())
    return "".join(c for c in unicodedata.normalize("NFKD", text).casefold() if c.isalnum())


def is_a_payout(header: str) -> bool:
    """Returns whether a header names the dividends, or another payout to the holders."""
    return plain(header) in _PAYOUTS


def is_a_market_cap(header: str) -> bool:
    """Returns whether a further column's name says that it is one."""
    return bool(re.search(r"(market|mkt|m)(cap(itali[sz]ation)?|value|equity)$", plain(header)))


class Vocabulary:
    """The field that each header stands for, in one kind of table."""

    def __init__(self, headers: dict[str, str], mapping: ColumnMapping) -> None:
        """`headers` has each field's spellings. The user's `mapping` outranks them."""
        self.mapping = {field: str(header) for field, header in mapping.items() if field in headers}
        self._ignored: list[str] = list(mapping.get("ignore", []))
        self._given = dict(mapping)
        self._mapped = {header.strip().casefold(): field for field, header in self.mapping.items()}
        self._known = {
            plain(spelling): (field, rank)
            for field, text in headers.items()
            for rank, spelling in enumerate(text.split())
        }

    def _meaning(self, header: str) -> tuple[str | None, int]:
        """Returns the header's field, if it has one, and its rank among that field's spellings."""
        if field := self._mapped.get(header.strip().casefold()):
            return field, -1
        if self._ignored and self.is_ignored(header):
            return None, 0
        return self._known.get(plain(header), (None, 0))

    def field(self, header: str) -> str | None:
        return self._meaning(header)[0]

    def rank(self, header: str) -> float:
        """Returns a header's place among its field's spellings: lowest for the user's own, and last if unknown."""
        field, rank = self._meaning(header)
        return rank if field else math.inf

    def is_mapped(self, header: str, field: str) -> bool:
        return self._mapped.get(header.strip().casefold()) == field

    def score(self, row: Sequence[str]) -> int:
        """Returns how much a row looks like a header."""
        return len({self.field(cell) for cell in row} - {None})

    def positions(self, headers: Sequence[str]) -> dict[str, int]:
        """Returns the column of each field that the headers hold. Of several, the best spelling wins."""
        columns: dict[str, int] = {}
        for position in sorted(range(len(headers)), key=lambda n: self.rank(headers[n])):
            field, rank = self._meaning(headers[position])
            if not field:
                continue
            if field not in columns:
                columns[field] = position
            elif rank == self.rank(headers[columns[field]]):
                raise same_name(headers[position])
        return columns

    def option(self, **fields: object) -> Option:
        """Returns the user's `columns` with these fields added, since a new value replaces the old."""
        return Option("columns", self._given | fields)

    def is_ignored(self, header: str) -> bool:
        return header.strip().casefold() in (name.strip().casefold() for name in self._ignored)

    def ignoring(self, header: str) -> Option:
        """Returns the user's `columns` with this column left out too."""
        return self.option(ignore=[*self._ignored, header])

    def require_mapped(self, headers: Sequence[str], fields: Sequence[str] | None = None) -> None:
        """Refuses a mapping, of these fields or by default of any, to a header that is not there."""
        present = {header.strip().casefold() for header in headers}
        for field, header in self.mapping.items():
            # The ticker's mapping may be meant for the study's other file.
            wanted = field in fields if fields else field != "ticker"
            if wanted and header.strip().casefold() not in present:
                key = "label.column" if field == "label" else f"columns.{field}"
                raise UserError(f"{key}: no column is called '{header}'.", f"The headers are: {quoted(headers)}.")


@lru_cache(maxsize=20_000)
def ticker_of_cell(text: str) -> str:
    """Returns the ticker in a cell: Bloomberg's `IBM US Equity` is IBM, and pandas' `10001.0` is 10001."""
    return normal_ticker(re.sub(r"(?i) U[SNWQ] Equity$|(?<=\d)\.0$", "", text.strip()))


def unread_notes(files_by_header: Mapping[str, int]) -> list[Note]:
    return [
        Note(f"column '{name}' is not read", "", files, NOT_READ, column=name)
        for name, files in files_by_header.items()
    ]


def same_name(header: str) -> UserError:
    return UserError(f"two columns are called '{header}'.", "Rename or delete one.")


def words_of(header: str) -> str:
    """Returns the header's words in lower case, for patterns to search: `asOfDate` gives `as of date`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
    return " ".join(re.findall(r"[^\W_]+|%", spaced.casefold()))


def quoted(headers: Sequence[str]) -> str:
    return listing((f"'{header[:40]}'" for header in headers if header), 30)


def price_vocabulary(mapping: ColumnMapping) -> Vocabulary:
    return Vocabulary(_PRICE_HEADERS, mapping)


def key_vocabulary(mapping: ColumnMapping) -> Vocabulary:
    return Vocabulary({field: _PRICE_HEADERS[field] for field in ("date", "time", "ticker")}, mapping)


def member_vocabulary(mapping: ColumnMapping) -> Vocabulary:
    return Vocabulary(_MEMBER_HEADERS, mapping)


def label_vocabulary(mapping: ColumnMapping) -> Vocabulary:
    return Vocabulary(_LABEL_HEADERS, mapping)
