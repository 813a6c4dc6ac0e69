"""The self-contained page, and the card that a notebook shows."""

import base64
import json
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from learnable.location import TEMPLATES
from learnable.report.page_tables import comparison_table, detail_tables
from learnable.splits import PROTOCOLS
from learnable.tables import StudyTables

SECTIONS = ("headline", "data", "exploration", "protocols", "features", "results", "trading")


def render_page(studies: dict[str, StudyTables], plots: Sequence[Path], record: dict[str, Any] | None) -> str:
    """`record` is that of a workflow's run, whose tables are also files."""
    stories = [_story(name, study, folder) for (name, study), folder in zip(studies.items(), plots, strict=True)]
    return _render("page.html.j2", studies=stories, record=record)


def render_card(study: StudyTables) -> str:
    return _render("card.html.j2", facts=study.facts, table=comparison_table(study))


def _render(template: str, **values: Any) -> str:
    environment = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True, undefined=StrictUndefined)
    return environment.get_template(template).render(values)


def _story(name: str, study: StudyTables, plots: Path) -> dict[str, Any]:
    figures = [
        entry | _image(plots / f"{entry['name']}.png") for entry in json.loads((plots / "figures.json").read_bytes())
    ]
    return {
        "name": name,
        "facts": study.facts,
        "protocols": {protocol: PROTOCOLS[protocol].meaning for protocol in study.tables["scores"]["protocol"]},
        "comparison": comparison_table(study),
        "figures": {section: [figure for figure in figures if figure["section"] == section] for section in SECTIONS},
        "tables": {section: detail_tables(study, section) for section in SECTIONS},
    }


def _image(path: Path) -> dict[str, Any]:
    content = path.read_bytes()
    width, height = struct.unpack(">II", content[16:24])
    return {"base64": base64.b64encode(content).decode(), "width": width, "height": height}
