"""yfinance, made to say when it fails."""

import logging
import time
from collections.abc import Callable
from datetime import date
from typing import NotRequired, TypedDict

import pandas as pd
import yfinance as yf
from curl_cffi import requests
from curl_cffi.requests.exceptions import ConnectionError as CurlConnectionError
from curl_cffi.requests.exceptions import Timeout
from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_exponential
from yfinance.cache import get_tz_cache
from yfinance.data import YfData
from yfinance.exceptions import YFRateLimitError, YFTickerMissingError

from learnable.core.errors import UserError
from learnable.core.panel import VALUE_FIELDS

# Region "us" would include over-the-counter stocks.
US_EXCHANGES = ["NMS", "NGM", "NCM", "NYQ", "ASE"]
PAGE = 250
FIRST_DAY = "1950-01-01"
TIMEOUT_SECONDS = 30
LONGEST_WAIT_SECONDS = 600
TRIES_WITHOUT_NETWORK = 2
TRIES_WHILE_OTHERS_WORK = 3
# Asked for to tell an outage from one ticker's fault, until a ticker of the study has arrived.
RELIABLE_TICKERS = ("SPY", "AAPL")
_RESUME = "What has arrived is kept, and the same command resumes."


class Quote(TypedDict):
    """What is read of one stock in the screener's answer."""

    symbol: str
    marketCap: NotRequired[float]
    quoteType: NotRequired[str]


class Yahoo:
    """Yahoo's prices and screener. It waits out an outage, and tells one from a ticker that Yahoo lacks."""

    def __init__(
        self,
        session: requests.Session | None,
        cache: str,
        pause: float,
        backoff: float,
        retries: int,
        say: Callable[[str], None],
    ) -> None:
        """`pause` is the seconds before each request, and `backoff` those before the first retry."""
        self._session = session or requests.Session(impersonate="chrome")
        self._pause = pause
        self._backoff = backoff
        self._retries = retries
        self._say = say
        # The answer to the last request for prices, if one came.
        self._last_chart: requests.Response | None = None
        self._last_delivered: str | None = None
        # Whether any request has had an answer.
        self._connected = False
        self._watch_responses()
        yf.config.debug.hide_exceptions = False
        yf.set_tz_cache_location(cache)
        logging.getLogger("yfinance").setLevel(logging.CRITICAL)

    def _watch_responses(self) -> None:
        """Keeps each response, since yfinance raises the same error for an unknown symbol and for an HTTP 500."""
        send: Callable[..., requests.Response] = self._session.request

        def request(method: str, url: str, *args: object, **kwargs: object) -> requests.Response:
            is_chart = "/finance/chart/" in url
            if is_chart:
                self._last_chart = None
            response = send(method, url, *args, **kwargs)
            self._connected = True
            if is_chart:
                self._last_chart = response
            return response

        self._session.request = request  # type: ignore[method-assign, assignment]

    def history(self, ticker: str, before: date) -> pd.DataFrame | None:
        """Returns all daily bars before a date, or None where Yahoo has none, or fails for this ticker alone."""
        return self._patiently(ticker, lambda: self._history_unless_broken(ticker, before))

    def _history_unless_broken(self, ticker: str, before: date) -> pd.DataFrame | None:
        """Returns the bars, or None if the ticker keeps failing while others arrive. It raises on a likely outage."""
        for attempt in range(1, TRIES_WHILE_OTHERS_WORK + 1):
            try:
                return self._history(ticker, before)
            except Exception as error:
                cause = self._describe(error)
                if not (self._may_be_the_tickers_fault(error) and self._delivers_other_than(ticker, before)):
                    raise
            if attempt < TRIES_WHILE_OTHERS_WORK:
                wait = min(self._backoff, LONGEST_WAIT_SECONDS)
                self._say(f"{ticker}: {cause}; trying again in {wait:.0f} s")
                time.sleep(wait)
        self._say(f"{ticker}: {cause} every time, while other tickers arrive; counted as unknown")
        return None

    def _may_be_the_tickers_fault(self, error: Exception) -> bool:
        """Returns whether it is an HTTP 500 or an unreadable chart. All else speaks of the service or the network."""
        answer = self._last_chart
        if answer is None or isinstance(error, YFRateLimitError | CurlConnectionError | Timeout):
            return False
        return answer.status_code == 500 or (answer.status_code == 200 and '"chart"' in answer.text)

    def _delivers_other_than(self, ticker: str, before: date) -> bool:
        """Returns whether Yahoo gives another ticker's prices just now."""
        other = next(name for name in (self._last_delivered, *RELIABLE_TICKERS) if name and name != ticker)
        failed_chart = self._last_chart
        time.sleep(self._pause)
        try:
            return self._history(other, before) is not None
        except Exception:
            return False
        finally:
            self._last_chart = failed_chart

    def _history(self, ticker: str, before: date) -> pd.DataFrame | None:
        """Returns the bars that one request gives, or None if Yahoo says that there are none."""
        self._last_chart = None
        # What yfinance remembers would repeat a failure that has passed, or hide one that has begun.
        YfData.cache_get.cache_clear()
        get_tz_cache().store(ticker, None)
        try:
            bars = yf.Ticker(ticker, session=self._session).history(
                start=FIRST_DAY,
                end=before.isoformat(),
                interval="1d",
                timeout=TIMEOUT_SECONDS,
                # The bars as Yahoo has them, whatever yfinance's defaults become.
                auto_adjust=False,
                back_adjust=False,
                repair=False,
                rounding=False,
                keepna=False,
                prepost=False,
                actions=False,
            )
        except YFTickerMissingError, requests.exceptions.HTTPError:
            if self._said_no_data():
                return None
            raise
        bars = bars.rename(columns=lambda name: name.lower().replace(" ", "_"))[VALUE_FIELDS].astype(float)
        # The exchange's own date: in UTC, a European midnight is the day before.
        bars.insert(0, "date", pd.DatetimeIndex(bars.index).tz_localize(None).normalize().as_unit("ms"))
        bars = bars[(bars["date"] < pd.Timestamp(before)) & bars["close"].notna()]
        if bars.empty:
            return None
        self._last_delivered = ticker
        return bars.reset_index(drop=True)

    def _said_no_data(self) -> bool:
        """Returns whether the last answer denies that the ticker has prices."""
        if self._last_chart is None or self._last_chart.status_code not in (200, 400, 404):
            return False
        chart = self._last_chart.json().get("chart") or {}
        if error := chart.get("error"):
            return error.get("code") == "Not Found" or "Data doesn't exist" in str(error.get("description"))
        return bool(chart.get("result")) and "timestamp" not in chart["result"][0]

    def largest_us_stocks(self, offset: int) -> tuple[list[Quote], int]:
        """Returns one page of the screener, and how many stocks it has in all."""
        query = yf.EquityQuery("is-in", ["exchange", *US_EXCHANGES])

        def page() -> tuple[list[Quote], int]:
            found = yf.screen(
                query, offset=offset, size=PAGE, sortField="intradaymarketcap", sortAsc=False, session=self._session
            )
            if not found["quotes"] and offset < max(found["total"], 1):
                raise ValueError(f"an empty page at {offset} of {found['total']}")
            return found["quotes"], found["total"]

        return self._patiently("the screener", page)

    def _patiently[T](self, subject: str, fetch: Callable[[], T]) -> T:
        """Returns what `fetch` does, trying again after ever longer waits. `subject` names it in messages."""

        def error_of(state: RetryCallState) -> BaseException | None:
            return state.outcome.exception() if state.outcome else None

        def give_up(state: RetryCallState) -> bool:
            is_offline = isinstance(error_of(state), CurlConnectionError) and not self._connected
            tries = TRIES_WITHOUT_NETWORK if is_offline else self._retries + 1
            return state.attempt_number >= tries

        def before_sleep(state: RetryCallState) -> None:
            cause = self._describe(error_of(state))
            self._say(f"{subject}: {cause}; trying again in {state.upcoming_sleep:.0f} s")

        time.sleep(self._pause)
        wait = wait_exponential(self._backoff, LONGEST_WAIT_SECONDS)
        retry = retry_if_exception_type(Exception)
        try:
            return Retrying(stop=give_up, wait=wait, retry=retry, before_sleep=before_sleep, reraise=True)(fetch)
        except Exception as error:
            if isinstance(error, OSError) and not self._connected:
                raise UserError(
                    "Yahoo cannot be reached: there seems to be no network. To work offline, set `prices` to "
                    "your own files, to `simulated` or to `sample`, or copy in a snapshots/ folder."
                ) from error
            raise UserError(f"Yahoo keeps failing for {subject}: {self._describe(error)}. {_RESUME}") from error

    def _describe(self, error: object) -> str:
        """Returns the cause of a failure, in a few words."""
        if isinstance(error, YFRateLimitError):
            return "a rate limit"
        if self._last_chart is not None and self._last_chart.status_code >= 500:
            return f"HTTP {self._last_chart.status_code}"
        return f"{type(error).__name__} ({str(error)[:200]})"
