"""`learnable.audit`."""

from functools import partial
from typing import Any

import pandas as pd
from pydantic import ValidationError
from threadpoolctl import threadpool_limits

from learnable import pipeline
from learnable.auditing import findings
from learnable.auditing.case import make_case
from learnable.auditing.study import Audit, Options
from learnable.auditing.wording import AuditWording
from learnable.core.errors import worded_by
from learnable.stats.verdicts import LEARNABLE, SUSPECT
from learnable.study.load import explained
from learnable.study.recipes import source_name
from learnable.study.result import Result
from learnable.tables import StudyTables, rows_where


def audit(scores: Any, prices: Any, horizon: int | None = None, **options: Any) -> Result:
    """Judges predictions made elsewhere. Both tables are files or frames; docs/audit.md has the layouts.

    horizon: the trading days predicted; by default, as the table's outcomes, second date or spacing show.
    use: the columns to judge; by default, all but outcomes, errors, prices and returns.
    delay: the trading days from a score's date to the trade, 1 by default.
    members: a table of who is in the universe when, for a ranking.
    tries: how many other tries were made elsewhere.
    task: "ranking" or "direction"; by default, it goes by the number of tickers a date.
    dated: "predicted" if each date names the day predicted, and not the day on which the score was known.
    values: "prices" or "scores", to settle whether they forecast the price itself.
    cost_bps, seed: as in a study.
    score_settings, price_settings, member_settings: dicts of `columns`, `date_order` and so on, for that table.
    """
    with worded_by(AuditWording()):
        try:
            asked = Options(scores=scores, prices=prices, horizon=horizon, **options)
        except ValidationError as error:
            raise explained(error) from None
        with threadpool_limits(1):
            return _audit(asked)


def _audit(asked: Options) -> Result:
    case, data = make_case(asked)
    names = case.lags.daily.index
    judged = partial(
        Audit,
        asked.seed,
        case.study,
        glossary=dict.fromkeys(names, "a column of your scores"),
        elsewhere=asked.tries or 0,
        source=source_name(asked.prices),
        leading=tuple(case.choice.leading),
    )
    suspects = tuple(case.lags.knows_the_future())
    samples, fits, (facts, tables) = pipeline.run_samples(recipes := judged(suspects=suspects), data, list)
    if may_hold_their_month := case.on_firsts and not asked.dated and facts.conclusion.verdict in (LEARNABLE, SUSPECT):
        suspects += tuple(rows_where(tables["scores"], verdict=LEARNABLE)["features"])
        samples, fits, (facts, tables) = pipeline.run_samples(judged(suspects=suspects), data, list)

    tables["scores"]["tries_survived"] = findings.tries_survived(tables["scores"], facts.alpha)
    del tables["timings"]
    tables |= {"lead_lag": case.lags.table(), "matching": pd.DataFrame([case.counts])}
    may_be_misdated = names.difference(list(case.forecasts)) if case.dates_are_in_doubt else names[:0]
    steps_over_next_day = case.study["task"] == "ranking" and asked.delay > 0
    faults = [findings.ON_FIRSTS] * may_hold_their_month
    faults += findings.timing(case.lags, case.overlap, may_be_misdated, steps_over_next_day)
    faults += findings.of_forecasts(case.forecasts, tables["scores"], case.dates_are_in_doubt)
    faults += filter(None, [findings.upside_down(tables["scores"], facts.metric)])
    said = [
        *findings.of_columns(case.choice, case.dates_are_in_doubt and not asked.dated),
        findings.survival(tables["scores"]),
        findings.matching(case.counts, case.unpriced),
        f"Assumed: {'; '.join(case.assumed)}.",
    ]
    facts = facts._replace(
        conclusion=facts.conclusion._replace(answer=" ".join([facts.conclusion.answer, *faults])),
        findings=[facts.findings[0], *faults, *facts.findings[1:], *said, findings.CANNOT_KNOW],
    )
    fits = dict(zip(recipes.scoring().variants, fits.values(), strict=True))
    return Result(recipes, samples, fits, StudyTables(facts, tables))
