"""`learnable.audit`."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, ValidationError
from threadpoolctl import threadpool_limits

from learnable import pipeline
from learnable.auditing import findings
from learnable.auditing.lead_lag import lead_lag
from learnable.auditing.levels import as_forecast
from learnable.auditing.matching import Matched, Scores, match, read_scores
from learnable.config.fields import Section, Source, defaults
from learnable.config.load import explained, load_settings
from learnable.config.study import Habits, Study
from learnable.data.frames import Loaded
from learnable.data.sources import read_source
from learnable.errors import UserError, listing
from learnable.loading import Code
from learnable.recipes import Recipes, source_name
from learnable.result import Result
from learnable.specs import Scoring
from learnable.tables import StudyTables
from learnable.wording import counted

# With this many tickers on a usual date, they are ranked.
MANY_TICKERS = 10
MAX_COLUMNS = 1000
_NAME = "audit"


class Options(Section):
    scores: Source
    prices: Source
    horizon: Annotated[int, Field(ge=1, le=1000)] | None = None
    delay: Annotated[int, Field(ge=0, le=1000)] = 1
    members: Source | None = None
    tries: Annotated[int, Field(ge=0, le=10**9)] | None = 0
    task: Literal["ranking", "direction"] | None = None
    dated: Literal["known", "predicted"] = "known"
    values: Literal["prices", "scores"] | None = None
    cost_bps: Annotated[float, Field(ge=0, lt=10_000)] = 5.0
    seed: Annotated[int, Field(ge=0)] = 0
    score_settings: Habits = defaults()
    price_settings: Habits = defaults()


def audit(scores: Any, prices: Any, horizon: int | None = None, **options: Any) -> Result:
    """Judges predictions made elsewhere. Both tables are files or frames; docs/audit.md has the layouts.

    horizon: the trading days predicted; by default, the spacing of the scores' dates.
    delay: the trading days from a score's date to the trade, 1 by default.
    members: a table of who is in the universe when, for a ranking.
    tries: how many other tries were made elsewhere.
    task: "ranking" or "direction"; by default, it goes by the number of tickers a date.
    dated: "predicted" if each date names the day predicted, and not the day on which the score was known.
    values: "prices" or "scores", to settle whether they forecast the price itself.
    cost_bps, seed: as in a study.
    score_settings, price_settings: `columns`, `date_order`, `decimal`, `timezone` or `encoding`, for that table.
    """
    try:
        asked = Options(scores=scores, prices=prices, horizon=horizon, **options)
    except ValidationError as error:
        raise explained(error) from None
    try:
        with threadpool_limits(1):
            return _audit(asked)
    except UserError as error:
        raise UserError(str(error).replace(f"studies.{_NAME}.", "")) from None


@contextmanager
def _blaming(table: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{table}: {str(error).removeprefix(f'{table}: ')}") from None


class _Audit(Recipes):
    """A study of prices that are already read, whose signals go by the user's headers."""

    def __init__(self, seed: int, study: Mapping[str, Any], **scoring: Any) -> None:
        super().__init__(_NAME, load_settings({"run": [_NAME], "seed": seed, "studies": {_NAME: study}}))
        self._scoring, self.samples = scoring, (self.samples[0], None)

    def scoring(self) -> Scoring:
        spec = super().scoring()
        variants = [v._replace(features=name) for v, name in zip(spec.variants, self._scoring["glossary"], strict=True)]
        figures = (*spec.figures, "learnable.auditing.lead_lag:drawings")
        return spec._replace(variants=variants, trials=[None] * len(variants), figures=figures, **self._scoring)


def _read(asked: Options) -> tuple[Scores, Loaded, str, pd.Series]:
    """The scores, the cleaned prices of their tickers, the task, and how many other prices each date has."""
    with _blaming("prices"):
        if isinstance(asked.prices, str) and asked.prices == "yahoo":
            raise UserError("an audit reads files. Give the prices.parquet of a study that has downloaded them.")
        raw = read_source(Study(task="", prices=asked.prices, **asked.price_settings.habits()), None)
    tickers = pd.Index(raw.frame["ticker"].unique().astype(str)).sort_values()
    with _blaming("scores"):
        scores = read_scores(asked.scores, asked.score_settings, tickers)
        if len(scores.names) > MAX_COLUMNS:
            raise UserError(f"{len(scores.names):,} columns pass the limit of {MAX_COLUMNS:,}. Count some as `tries`.")
        scored = raw.frame["ticker"].isin(scores.table["ticker"].unique())
        if not scored.any():
            match(scores, raw.frame.astype({"ticker": "category"}))
    a_date = round(scores.table["date"].value_counts().median())
    task = asked.task or ("ranking" if a_date >= MANY_TICKERS or asked.members is not None else "direction")
    scores.assumed.insert(0, f"{_JUDGED[task]}, with {counted(a_date, 'ticker')} on a usual date")
    others, kept = raw.frame.loc[~scored, "date"].value_counts(), {"", *scores.table["ticker"].cat.categories}
    raw = Loaded(raw.frame if scored.all() else raw.frame[scored], [note for note in raw.notes if note.ticker in kept])
    with _blaming("prices"):
        return scores, pipeline.prices(_Audit(asked.seed, {"task": task, "prices": raw}).prices, None), task, others


_JUDGED = {"ranking": "the tickers are ranked against each other", "direction": "each series is judged alone"}


def _study(asked: Options, task: str, horizon: int, matched: Matched, prices: pd.DataFrame) -> dict[str, Any]:
    # Headers may hold any text, so the signals go by number.
    numbered = matched.values.set_axis([str(n) for n in range(matched.values.shape[1])], axis=1)
    table = pd.concat([prices[["date", "ticker"]].take(matched.rows).reset_index(drop=True), numbered], axis=1)
    dates = pd.DatetimeIndex(matched.calendar[np.flatnonzero(np.bincount(matched.days))]).date.tolist()
    extra = {"file": Loaded(table, []), "lag": 0, "carry": False}
    study = {"task": task, "prices": Loaded(prices, []), "features": [], "extra": {"audited": extra}}
    study |= {"signals": [f"audited_{n}" for n in numbered], "backtest": {"cost_bps": asked.cost_bps}}
    if task == "ranking":
        label = {"horizon": horizon, "delay": asked.delay}
        return study | {"label": label, "dates": dates, "universe": {"members": asked.members}}
    if asked.members is not None:
        raise UserError("members: only a ranking has members.")
    # A series trades at the next open, which is a delay of one day.
    extra["lag"] = max(asked.delay - 1, 0)
    backtest = {"cost_bps": asked.cost_bps, "fill": "next_open" if asked.delay else "close"}
    return (
        study
        | {"label": {"horizon": horizon, "k": 0}, "start": dates[0], "backtest": backtest}
        | ({} if extra["lag"] else {"end": dates[-1]})
    )


def _audit(asked: Options) -> Result:
    scores, cleaned, task, unscored = _read(asked)
    prices, assumed, is_known = cleaned.frame, scores.assumed, asked.dated == "known"
    with _blaming("scores"):
        matched = match(scores, prices)
        horizon = asked.horizon or matched.spacing()
        matched = matched if is_known else match(scores, prices, horizon)
    assumed.append(
        f"the horizon is {counted(horizon, 'trading day')}" + ", as the dates are spaced" * (not asked.horizon)
    )
    assumed.append("a score is known at the close " + ("of its date" if is_known else "a horizon before its date"))
    forecasts = {}
    for name in matched.values if asked.values != "scores" else []:
        if made := as_forecast(matched.values[name].to_numpy(), prices, matched.rows, horizon, bool(asked.values)):
            forecasts[name], matched.values[name] = made, made.returns
    if forecasts:
        assumed.append(f"the values in {listing(forecasts, 3)} are prices, which count by the return that they imply")
    assumed.append("higher means up" + ", and above its own mean so far calls a rise" * (task == "direction"))
    first, last = matched.calendar[[matched.days.min(), matched.days.max()]]
    in_span = (
        prices["date"].between(first, last).sum() + unscored[(unscored.index >= first) & (unscored.index <= last)].sum()
    )
    counts = {"scored": len(scores.table), "no_price": len(scores.table) - len(matched.rows)}
    counts |= {"no_score": in_span - len(matched.rows)}
    counts |= {"on_another_scale": sum(made.on_another_scale for made in forecasts.values())}
    del scores

    lags, names = lead_lag(matched, prices, horizon, task == "ranking"), matched.values.columns
    scoring = {
        "glossary": dict.fromkeys(names, "a column of your scores"),
        "elsewhere": asked.tries or 0,
        "suspects": tuple(lags.knows_the_future().index),
        "source": source_name(asked.prices),
    }
    recipes = _Audit(asked.seed, _study(asked, task, horizon, matched, prices), **scoring)
    recipes.prices, overlap = Code(lambda receipt: cleaned), math.ceil(horizon / matched.spacing())
    del matched
    samples, fits, (facts, tables) = pipeline.run_study(recipes, list)

    tables["scores"]["tries_survived"] = findings.tries_survived(tables["scores"], facts.alpha)
    tables |= {"lead_lag": lags.table(), "matching": pd.DataFrame([counts])}
    may_be_misdated = names.difference(list(forecasts)) if is_known else names[:0]
    faults = findings.timing(lags, overlap, may_be_misdated, task == "ranking" and asked.delay > 0)
    faults += findings.copies(forecasts, tables["scores"], is_known)
    said = [findings.survival(tables["scores"]), findings.matching(counts), f"Assumed: {'; '.join(assumed)}."]
    facts = facts._replace(
        conclusion=facts.conclusion._replace(answer=" ".join([facts.conclusion.answer, *faults])),
        findings=[facts.findings[0], *faults, *facts.findings[1:], *said, findings.CANNOT_KNOW],
    )
    fits = dict(zip(recipes.scoring().variants, fits.values(), strict=True))
    return Result(recipes, samples, fits, StudyTables(facts, tables))
