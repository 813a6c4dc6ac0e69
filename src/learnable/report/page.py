"""The self-contained page, and the card that a notebook shows."""

import base64
import json
import struct
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from learnable.core.tables import Facts, StudyTables
from learnable.location import TEMPLATES
from learnable.report.cells import Grid, grid_of

# In the order of the page. A study opens on the figures of the first two.
SECTIONS = (
    "headline",
    "equity",
    "search",
    "tear_sheet",
    "results",
    "trading",
    "data",
    "exploration",
    "protocols",
    "features",
)
# An audit may have this many columns, and each must be in the table that sorts.
_MOST_VARIANTS = 1000


class Image(NamedTuple):
    title: str
    caption: str
    # Of a figure that shows one series among several.
    ticker: str | None
    base64: str
    width: int
    height: int


class Chapter(NamedTuple):
    """All that the page shows of one study."""

    name: str
    facts: Facts
    best: Grid
    others: Grid
    # What its tear sheet is of.
    traded: str
    # By section.
    figures: dict[str, list[Image]]
    tables: dict[str, list[Grid]]


def render_page(studies: dict[str, StudyTables], plots: Sequence[Path], record: Mapping[str, object] | None) -> str:
    """Returns the page's HTML. `plots` has each study's folder of figures, and `record` is of a workflow's run."""
    chapters = [_chapter(name, study, folder) for (name, study), folder in zip(studies.items(), plots, strict=True)]
    return _render("page.html.j2", studies=chapters, record=record)


def render_card(study: StudyTables, plots: Path) -> str:
    """Returns the HTML that a notebook shows. `plots` is the folder of its figures."""
    figures = [image for images in _images(plots).values() for image in images]
    return _render("card.html.j2", facts=study.facts, figures=figures, table=grid_of(study.facts.best, "scores"))


def _render(template: str, **values: object) -> str:
    environment = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True, undefined=StrictUndefined)
    return environment.get_template(template).render(values)


def _images(plots: Path) -> dict[str, list[Image]]:
    """Returns the figures in a folder, by section."""
    figures: dict[str, list[Image]] = {section: [] for section in SECTIONS}
    for entry in json.loads((plots / "figures.json").read_bytes()):
        content = (plots / f"{entry['name']}.png").read_bytes()
        # A PNG's header holds its size.
        width, height = struct.unpack(">II", content[16:24])
        image = Image(
            entry["title"], entry["caption"], entry["ticker"], base64.b64encode(content).decode(), width, height
        )
        figures[entry["section"]].append(image)
    return figures


def _chapter(name: str, study: StudyTables, plots: Path) -> Chapter:
    tables: dict[str, list[Grid]] = {section: [] for section in SECTIONS}
    for table_name, table in study.tables.items():
        if table.section and len(table.frame):
            tables[table.section].append(grid_of(table, table_name))
    best = grid_of(study.facts.best, "scores")
    others = grid_of(study.facts.others, "scores", _MOST_VARIANTS)
    traded = study.tables["track_record"].note if "track_record" in study.tables else ""
    return Chapter(name, study.facts, best, others, traded, _images(plots), tables)
