"""A session that answers yfinance in Yahoo's format, from files in the working directory. It opens no socket.

yahoo/prices.parquet and yahoo/caps.csv are the market; SPY is always in it. yahoo/faults.json maps a ticker to a list
of the faults that its next history requests meet, or to one fault that lasts. "<ticker> zone" does so for the request
for its time zone, and "*" and "* zone" for every ticker. yahoo/served.log gets a line for each history delivered.
"""

import json
import os
import signal
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
from curl_cffi import requests
from curl_cffi.requests import exceptions

FOLDER = Path("yahoo")
NOT_FOUND = {"code": "Not Found", "description": "No data found, symbol may be delisted"}
SERVER_ERROR = {"code": "Internal Server Error", "description": "Failed to get data"}
# Clocks there went from 23:59 to 01:00 on this day.
SKIPPED_MIDNIGHT = ("America/Sao_Paulo", pd.Timestamp("2000-10-08"))


def respond(url, body, status=200):
    response = requests.Response()
    response.url, response.status_code, response.ok = url, status, status < 400
    response.content = (body if isinstance(body, str) else json.dumps(body)).encode()
    return response


class FakeYahoo(requests.Session):
    def __init__(self):
        super().__init__()
        self.bars = dict(list(pd.read_parquet(FOLDER / "prices.parquet").groupby("ticker")))
        self.bars.setdefault("SPY", next(iter(self.bars.values())))
        self.faults = json.loads((FOLDER / "faults.json").read_text())

    def request(self, method, url, params=None, data=None, **_):
        if self.faults.get("*") == "offline":
            raise exceptions.DNSError("Could not resolve host")
        if "getcrumb" in url:
            return respond(url, "crumb")
        if "/finance/chart/" in url:
            return self.chart(url, unquote(url.rpartition("/")[2]), params)
        if "/finance/screener" in url:
            return self.screener(url, json.loads(data))
        if "/finance/quote" in url:
            return respond(url, {"quoteResponse": {"result": [], "error": None}})
        return respond(url, "<html></html>")

    def next_fault(self, *subjects):
        pending = next(filter(None, map(self.faults.get, subjects)), None)
        if not isinstance(pending, list):
            return pending
        fault = pending.pop(0)
        (FOLDER / "faults.json").write_text(json.dumps(self.faults))
        return fault

    def failure(self, url, fault):
        if fault in (None, "no zone", "skipped midnight"):
            return None
        if fault == "timeout":
            raise exceptions.Timeout("Operation timed out")
        if fault == "kill":
            os.killpg(0, signal.SIGKILL)
        if fault == "page":
            return respond(url, "<html>Will be right back</html>")
        if fault == 429:
            return respond(url, "Too Many Requests", 429)
        return respond(url, {"chart": {"result": None, "error": SERVER_ERROR}}, fault)

    def chart(self, url, ticker, params):
        is_history = "period1" in params
        fault = self.next_fault(ticker, "*") if is_history else self.next_fault(f"{ticker} zone", "* zone")
        if (failure := self.failure(url, fault)) is not None:
            return failure
        if ticker not in self.bars:
            return respond(url, {"chart": {"result": None, "error": NOT_FOUND}}, 404)
        zone = "Europe/Berlin" if ticker.endswith(".DE") else "America/New_York"
        bars = self.bars[ticker]
        if fault == "skipped midnight":
            zone, first_day = SKIPPED_MIDNIGHT
            bars = bars.assign(date=[first_day, *bars["date"].iloc[1:]])
        opens = (bars["date"] + pd.Timedelta(hours=9.5)).dt.tz_localize(zone).dt.as_unit("s").astype("int64")
        if is_history:
            # Like Yahoo, it adds the live bar whatever the end of the range.
            bars, opens = bars[opens >= params["period1"]], opens[opens >= params["period1"]]
            with (FOLDER / "served.log").open("a") as log:
                print(ticker, file=log)
        session = {"timezone": "EST", "start": 0, "end": 1, "gmtoffset": 0}
        meta = {
            **{"currency": "USD", "symbol": ticker, "exchangeName": "NMS", "instrumentType": "EQUITY"},
            **{"exchangeTimezoneName": zone, "timezone": "EST", "gmtoffset": 0, "priceHint": 2},
            **{"dataGranularity": "1d", "validRanges": ["1d", "max"], "regularMarketTime": int(opens.iloc[-1])},
            "currentTradingPeriod": {"pre": session, "regular": session, "post": session},
        }
        if "no zone" in (fault, self.faults.get(ticker)):
            del meta["exchangeTimezoneName"]
        quote = {field: bars[field].tolist() for field in ("open", "high", "low", "close")}
        indicators = {
            "quote": [quote | {"volume": [100] * len(bars)}],
            "adjclose": [{"adjclose": bars["adj_close"].tolist()}],
        }
        result = {"meta": meta, "timestamp": opens.tolist(), "indicators": indicators}
        return respond(url, {"chart": {"result": [result], "error": None}})

    def screener(self, url, query):
        if (failure := self.failure(url, self.next_fault("screener"))) is not None:
            return failure
        assert (query["sortField"], query["sortType"]) == ("intradaymarketcap", "DESC")
        caps = pd.read_csv(FOLDER / "caps.csv").sort_values("market_cap", ascending=False)
        page = caps.iloc[query["offset"] : query["offset"] + query["size"]]
        quotes = [{"symbol": t, "marketCap": int(cap), "quoteType": "EQUITY"} for t, cap in page.to_numpy()]
        return respond(url, {"finance": {"result": [{"quotes": quotes, "total": len(caps)}], "error": None}})
