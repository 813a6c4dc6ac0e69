"""What every task's report opens on: the verdict, one sentence, the Checks and the best variants."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from learnable.core.checks import BELOW_COSTS, IN_PERIOD, LABEL_ONLY, LEARNABLE, NOT_SHOWN, SUSPECT
from learnable.core.metrics import Metric
from learnable.core.tables import Facts, StudyTables, Table
from learnable.core.variants import NO_MODEL
from learnable.splits.protocols import PROTOCOLS
from learnable.stats.judge import Judgement
from learnable.tasks.common.formats import format_of, formatted, unvarying_columns
from learnable.tasks.common.naming import is_shown, key_of, variant_names
from learnable.tasks.common.tables import checks_table

# Each follows the name of a variant.
VERDICT_IN_WORDS = {
    LEARNABLE: "is learnable",
    SUSPECT: "is suspect",
    BELOW_COSTS: "beats luck, but earns nothing after costs",
    LABEL_ONLY: "predicts the label only, and not the return",
    NOT_SHOWN: "is not shown to be learnable",
    IN_PERIOD: "was not tested on later dates, and so has no verdict",
}
_COMPARED = ["ticker", "variant", "protocol", "verdict"]


class Story(NamedTuple):
    """A task's own words."""

    question: str
    answer: str
    # An empty one is left out.
    findings: Sequence[str]
    extent: str
    tickers: int
    about: Mapping[str, str]
    # For the terminal: a narrow table of the best variants.
    overview: Table
    # For the page: the columns of the scores that go beside the verdict and the score, and what they mean.
    compared: Sequence[str]
    compared_note: str
    marks: Sequence[str] = ()


def summarise(story: Story, tables: dict[str, Table], judgements: Sequence[Judgement], headline: int) -> StudyTables:
    """Returns a task's report. The judgements are those of the rows of its scores, and `headline` is one such row."""
    scores = tables["scores"].frame
    judgement = judgements[headline]
    metric = judgement.candidate.score.metric
    key = key_of(scores.iloc[headline])
    compared = _comparison(story, scores, judgement)
    is_among_best = is_shown(scores, key, metric.name).loc[compared.frame.index]
    others = compared.frame[~is_among_best]
    facts = Facts(
        question=story.question,
        headline=key,
        verdict=judgement.verdict,
        answer=story.answer,
        checks=judgement.checks,
        findings=[finding for finding in story.findings if finding],
        metric=metric,
        confidence=judgement.candidate.confidence,
        extent=story.extent,
        tickers=story.tickers,
        about=story.about,
        protocols={
            protocol.name: protocol.meaning for protocol in PROTOCOLS if protocol.name in set(scores["protocol"])
        },
        overview=story.overview,
        best=compared._replace(frame=compared.frame[is_among_best]),
        others=compared._replace(frame=others, title="The other variants", note=""),
        marks=story.marks,
    )
    return StudyTables(facts, formatted(tables | {"checks": checks_table(judgements)}, scores, metric))


def with_table(study: StudyTables, name: str, table: Table, findings: Sequence[str] = ()) -> StudyTables:
    """Returns the study with one more table, and with these findings after its own."""
    tables = study.tables | formatted({name: table}, study.frame("scores"), study.facts.metric)
    return StudyTables(study.facts._replace(findings=[*study.facts.findings, *findings]), tables)


def marked_names(scores: pd.DataFrame) -> pd.Series:
    """Returns each row's name, with the part that it plays."""
    marks = scores["role"].map({"baseline": " (baseline)", "benchmark": " (benchmark)"}).fillna("")
    if "best" in scores and not scores["best"].all():
        marks = marks.mask(scores["best"] & (scores["model"] != NO_MODEL), " (best by CV)")
    return variant_names(scores) + marks


def overview_table(cells: pd.DataFrame, all_rows: int, note: str) -> Table:
    """Returns the terminal's table, which says so if it has only the best of `all_rows`."""
    if len(cells) < all_rows:
        note = f"The best {len(cells)} of {all_rows:,}; scores.csv has all. {note}"
    return Table(cells, note=note)


def _comparison(story: Story, scores: pd.DataFrame, headline: Judgement) -> Table:
    """Returns the page's table of all the variants, with those under the headline's protocol first."""
    metric: Metric = headline.candidate.score.metric
    protocol = headline.candidate.outcome.key["protocol"]
    frame = scores.assign(variant=marked_names(scores))
    frame = frame.sort_values("protocol", key=lambda names: names != protocol, kind="stable")
    hidden = unvarying_columns(scores)
    formats = {}
    for column in [*_COMPARED, metric.name, *story.compared, "detectable_edge", "n_test"]:
        if column in frame and column not in hidden and frame[column].notna().any():
            interval = (f"{column}_low", f"{column}_high") if f"{column}_low" in frame else None
            formats[column] = format_of(column, metric)._replace(interval=interval)
    chance = "the placebo's" if "placebo" in scores else metric.show(metric.chance)
    note = (
        f"The score is {metric.title}, {metric.meaning}; chance gives {chance}. Brackets hold "
        f"{headline.candidate.confidence:.0%} intervals. {story.compared_note}"
    )
    if "detectable_edge" in scores:
        note += " Detectable edge is the least gain over chance that the deciding test would usually find."
    return Table(frame, "results", "The variants", note, formats, is_main=True)
