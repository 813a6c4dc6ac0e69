"""Draws a study's figures, and saves them."""

import json
import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib import rc_context

from learnable.core.system import can_fork
from learnable.report.figures.style import STYLE, VERMILION, Picture
from learnable.tables import StudyTables
from learnable.usercode.loading import load

# Without a date in it, a figure is the same bytes on every run.
_OPTIONS: dict[str, Any] = {
    "png": {},
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
}


class Drawing(NamedTuple):
    draw: Callable[[StudyTables], Iterator[Picture]]
    study: StudyTables
    # Of a figure that shows one series among several.
    ticker: str | None = None
    suffix: str = ""


def draw_all(study: StudyTables, folder: Path, dpi: int, formats: list[str], processes: int = 1) -> None:
    """Saves each figure as a PNG and in `formats`, and their titles and captions in figures.json."""
    folder.mkdir()
    drawings = [drawing for figures in study.facts.figures for drawing in load(figures)(study)]
    work = (drawings, *([value] * len(drawings) for value in (folder, dpi, formats)))
    # A worker that is spawned, not forked, would run the job's script again.
    if processes > 1 and can_fork():
        with ProcessPoolExecutor(processes, multiprocessing.get_context("fork")) as pool:
            entries = list(pool.map(_draw, *work))
    else:
        entries = list(map(_draw, *work))
    index = json.dumps([entry for some in entries for entry in some], indent=1)
    (folder / "figures.json").write_text(index, encoding="utf-8")


def _draw(drawing: Drawing, folder: Path, dpi: int, formats: list[str]) -> list[dict[str, str | None]]:
    entries = []
    with rc_context(STYLE):
        for picture in drawing.draw(drawing.study):
            name = picture.name + drawing.suffix
            _save(picture.figure, folder / name, dpi, formats, ", ".join(drawing.study.facts.marks))
            texts = {"section": picture.section, "title": picture.title, "caption": picture.caption}
            entries.append({"name": name, "ticker": drawing.ticker, **texts})
    return entries


def _save(figure: Any, stem: Path, dpi: int, formats: list[str], mark: str) -> None:
    if mark:
        strip = 0.16 / figure.get_figheight()
        figure.text(0.995, 0.1 * strip, mark, ha="right", va="bottom", color=VERMILION, size=8, weight="bold")
    # Laid out once, not once for each format.
    figure.set_dpi(dpi)
    figure.get_layout_engine().execute(figure)
    figure.set_layout_engine(None)
    for kind in ["png", *formats]:
        figure.savefig(f"{stem}.{kind}", dpi=dpi, **_OPTIONS[kind])
