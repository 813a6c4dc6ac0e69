"""The figure of the scores, which every task opens on."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from learnable.core.tables import StudyTables, rows_where
from learnable.core.variants import VARIANT
from learnable.report.figures.gallery import Picture
from learnable.report.figures.style import (
    BLUE,
    GREEN,
    INK,
    ORANGE,
    PALE,
    PURPLE,
    SKY,
    VERMILION,
    as_percent,
    chance_line,
    legend_above,
    name_rows,
    panels,
)
from learnable.splits.protocols import PROTOCOLS
from learnable.tasks.common.naming import MOST_SHOWN, is_shown, variant_names
from learnable.tasks.examination import in_period

# A colour and a marker for each protocol. In-period ones are warm, and those on later dates are cool.
_WARM = [(VERMILION, "^"), (ORANGE, "s"), (PURPLE, "v")]
_COOL = [(BLUE, "o"), (GREEN, "D"), (SKY, "P")]


def protocol_look(name: str) -> tuple[str, str]:
    """Returns a protocol's colour and marker."""
    own = next(protocol for protocol in PROTOCOLS if protocol.name == name)
    alike = [one.name for one in PROTOCOLS if (one.settings, one.out_of_time) == (own.settings, own.out_of_time)]
    looks = _COOL if own.out_of_time else _WARM
    return looks[alike.index(name) % len(looks)]


def by_protocol(study: StudyTables) -> Iterator[Picture]:
    """Draws the score and interval of the ten best variants, under each protocol."""
    metric = study.facts.metric
    scores = _named(study)
    shown = scores[is_shown(scores, study.facts.headline, metric.name)]
    names = pd.Index(shown["name"].unique())
    protocols = list(shown["protocol"].unique())

    def heights(rows: pd.DataFrame) -> np.ndarray:
        """Within a variant's band, each protocol has a line of its own."""
        line = rows["protocol"].map(protocols.index).to_numpy(float) - (len(protocols) - 1) / 2
        return names.get_indexer(rows["name"]) + line * 0.8 / len(protocols)

    figure, (ax,) = panels(1, max(1.2, len(names) * (0.2 + 0.045 * len(protocols))), extra=1.0)
    for band in range(0, len(names), 2):
        ax.axhspan(band - 0.5, band + 0.5, color=PALE, alpha=0.5, linewidth=0)
    has_in_period = any(map(in_period, protocols))
    trained = f"train_{metric.name}"
    # With no in-period protocol to compare with, the training rows stand in.
    if not has_in_period and trained in shown and shown[trained].notna().any():
        first = shown.drop_duplicates("name")
        ax.plot(first[trained], names.get_indexer(first["name"]), "s", color=ORANGE, label="training rows (in-period)")
        has_in_period = True
    for protocol in protocols:
        rows = rows_where(shown, protocol=protocol)
        _intervals(ax, rows, heights(rows), protocol, metric.name)
    if "paths" in study.tables:
        paths = study.frame("paths").merge(shown[["ticker", *VARIANT, "protocol", "name"]])
        ax.plot(paths[metric.name], heights(paths), "|", color=INK, label="each path")
    if "placebo" in shown:
        ax.plot(shown["placebo"], heights(shown), "x", color=INK, label="its placebo")
    chance_line(ax.axvline, metric.chance)
    name_rows(ax, names)
    if "%" in metric.form:
        as_percent(ax.xaxis)
    ax.set_xlabel(metric.title[0].upper() + metric.title[1:])
    legend_above(figure, [ax], 3)

    of_chance = "the dotted line or its placebo" if "placebo" in shown else "the dotted line"
    caption = [f"Bars are {study.facts.confidence:.0%} intervals; one across {of_chance} could be chance."]
    if has_in_period:
        caption.append("Only blue and green marks test on later dates.")
    if (shown[f"{metric.name}_low"] == shown[f"{metric.name}_high"]).any():
        caption.append("A dot on the line with no bar gives one answer for every row.")
    if len(shown) < len(scores):
        caption.append(f"These are the best {MOST_SHOWN} of {scores['name'].nunique():,}, so luck flatters them.")
    title = "In-period and out-of-time scores" if has_in_period else "The scores"
    yield Picture("variants_by_protocol", "headline", title, " ".join(caption), figure)


def _named(study: StudyTables) -> pd.DataFrame:
    """Returns the scores with a `name` for each row."""
    scores = study.frame("scores")
    names = variant_names(scores)
    if "ticker" in scores and study.facts.tickers > 1:
        names = scores["ticker"] + ": " + names
    return scores.assign(name=names.mask(scores["role"] == "baseline", names + " (baseline)"))


def _intervals(ax: Axes, rows: pd.DataFrame, heights: np.ndarray, protocol: str, column: str) -> None:
    colour, marker = protocol_look(protocol)
    kind = "in-period" if in_period(protocol) else "later dates"
    ax.hlines(heights, rows[f"{column}_low"], rows[f"{column}_high"], color=colour, linewidth=1.2)
    ax.plot(rows[column], heights, marker, color=colour, markersize=4, label=f"{protocol} ({kind})")


def by_variant(study: StudyTables, table: str) -> list[tuple[str, pd.DataFrame]]:
    """Returns each variant's name and its rows of a table, under the verdict's protocol."""
    if table not in study.tables:
        return []
    rows = rows_where(study.frame(table), protocol=study.facts.protocol)
    return list(rows.groupby(variant_names(rows, study.frame("scores")), sort=False))
