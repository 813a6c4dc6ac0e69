"""Which figures a study gets, and how they are saved."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from matplotlib import rc_context

from learnable.report.figures import charts, diagnostics, scores, series, trading
from learnable.report.figures.style import STYLE, VERMILION, Picture
from learnable.tables import StudyTables, rows_where

Drawing = Callable[[StudyTables], Iterator[Picture]]

FOR_STUDY: dict[str, list[Drawing]] = {
    "charts": [
        scores.by_protocol,
        charts.examples,
        charts.reconstruction,
        charts.protocol_map,
        charts.sweep,
        scores.against_time,
        scores.by_period,
        scores.importance,
    ],
    "direction": [scores.by_protocol],
}
FOR_SERIES: list[Drawing] = [
    series.history,
    series.distribution,
    series.protocol_spans,
    series.scree,
    diagnostics.chosen_features,
    diagnostics.cv_heat_maps,
    diagnostics.roc_curves,
    diagnostics.confusion_matrices,
    scores.by_period,
    scores.importance,
    trading.equity_curves,
]
# Later series are in the tables only.
MAX_SERIES_DRAWN = 8
# Without a date in it, a figure is the same bytes on every run.
_METADATA: dict[str, Any] = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}


def draw_all(study: StudyTables, folder: Path, dpi: int, formats: list[str]) -> None:
    """Saves each figure as a PNG and in `formats`, and their titles and captions in figures.json."""
    folder.mkdir()
    entries = []
    with rc_context(STYLE):
        for drawing, tables, ticker, suffix in _work(study):
            for picture in drawing(tables):
                name = picture.name + suffix
                _save(picture, folder / name, dpi, formats, study.facts["simulated"])
                texts = {"section": picture.section, "title": picture.title, "caption": picture.caption}
                entries.append({"name": name, "ticker": ticker, **texts})
    (folder / "figures.json").write_text(json.dumps(entries, indent=1))


def _work(study: StudyTables) -> list[tuple[Drawing, StudyTables, str | None, str]]:
    work: list[tuple[Drawing, StudyTables, str | None, str]] = [
        (drawing, study, None, "") for drawing in FOR_STUDY[study.facts["task"]]
    ]
    if study.facts["task"] == "direction":
        tickers = study.tables["scores"]["ticker"].unique()
        for number, ticker in enumerate(tickers[:MAX_SERIES_DRAWN], start=1):
            own = {name: rows_where(t, ticker=ticker) if "ticker" in t else t for name, t in study.tables.items()}
            suffix = f"_{number}_{re.sub(r'[^A-Za-z0-9]+', '-', ticker)[:20]}" if len(tickers) > 1 else ""
            work += [(drawing, StudyTables(study.facts, own), ticker, suffix) for drawing in FOR_SERIES]
    return work


def _save(picture: Picture, stem: Path, dpi: int, formats: list[str], simulated: bool) -> None:
    figure: Any = picture.figure
    if simulated:
        strip = 0.16 / figure.get_figheight()
        figure.text(0.995, 0.1 * strip, "SIMULATED", ha="right", va="bottom", color=VERMILION, size=8, weight="bold")
    # Laid out once, not once for each format.
    figure.set_dpi(dpi)
    figure.get_layout_engine().execute(figure)
    figure.set_layout_engine(None)
    for kind in ["png", *formats]:
        figure.savefig(f"{stem}.{kind}", dpi=dpi, metadata=_METADATA[kind])
