"""Draws a study's figures, and saves them."""

import json
import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from learnable.core.system import can_fork
from learnable.core.tables import StudyTables
from learnable.report.figures.style import VERMILION, house_style

# Without a date in it, a figure is the same bytes on every run.
_METADATA = {"png": None, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
_MARK_INCHES = 0.14


class Picture(NamedTuple):
    # Of its file.
    name: str
    # The part of the page that shows it.
    section: str
    title: str
    caption: str
    figure: Figure


class Drawing(NamedTuple):
    """A function that yields pictures, or none if the study has nothing for it, and the tables to give it."""

    draw: Callable[[StudyTables], Iterator[Picture]]
    study: StudyTables
    # Of a figure that shows one series among several.
    ticker: str | None = None
    suffix: str = ""
    # Whether it goes beside the verdict, and so in a notebook too.
    is_main: bool = False


def draw_all(drawings: list[Drawing], folder: Path, dpi: int, formats: Sequence[str], processes: int = 1) -> None:
    """Saves each figure as a PNG and in `formats`, and their titles and captions in figures.json."""
    folder.mkdir()
    draw = partial(_draw, folder=folder, dpi=dpi, formats=formats)
    # A worker that is spawned, not forked, would run the job's script again.
    if processes > 1 and can_fork():
        with ProcessPoolExecutor(processes, multiprocessing.get_context("fork")) as pool:
            entries = list(pool.map(draw, drawings))
    else:
        entries = list(map(draw, drawings))
    index = json.dumps([entry for some in entries for entry in some], indent=1)
    (folder / "figures.json").write_text(index, encoding="utf-8")


def _draw(drawing: Drawing, folder: Path, dpi: int, formats: Sequence[str]) -> list[dict[str, str | None]]:
    """Saves a drawing's pictures, and returns their entries in figures.json."""
    entries = []
    with house_style():
        for picture in drawing.draw(drawing.study):
            name = picture.name + drawing.suffix
            _save(picture.figure, folder / name, dpi, formats, ", ".join(drawing.study.facts.marks))
            texts = {"section": picture.section, "title": picture.title, "caption": picture.caption}
            entries.append({"name": name, "ticker": drawing.ticker, **texts})
    return entries


def _save(figure: Figure, stem: Path, dpi: int, formats: Sequence[str], mark: str) -> None:
    if mark:
        height = 0.016 / figure.get_figheight()
        figure.text(0.995, height, mark, ha="right", va="bottom", color=VERMILION, size=8, weight="bold")
        # A strip of its own keeps the mark clear of the axis labels.
        strip = _MARK_INCHES / figure.get_figheight()
        figure.set_layout_engine("constrained", rect=(0, strip, 1, 1 - strip))
    figure.set_dpi(dpi)
    # Laid out once, not once for each format.
    if layout := figure.get_layout_engine():
        layout.execute(figure)
        figure.set_layout_engine(None)
    for kind in ["png", *formats]:
        figure.savefig(f"{stem}.{kind}", dpi=dpi, metadata=_METADATA[kind])
