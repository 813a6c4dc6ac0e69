"""The self-contained page."""

import base64
import json
import struct
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from learnable.location import TEMPLATES
from learnable.report.glossary import PROTOCOLS, glossary
from learnable.report.page_tables import comparison_table, detail_tables
from learnable.tables import StudyTables
from learnable.wording import describe_data

SECTIONS = ("headline", "data", "exploration", "protocols", "features", "results", "trading")


def render_page(studies: dict[str, StudyTables], plots: list[str], record: dict[str, Any], config_text: str) -> str:
    environment = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True, undefined=StrictUndefined)
    stories = [_story(name, study, Path(folder)) for (name, study), folder in zip(studies.items(), plots, strict=True)]
    return environment.get_template("page.html.j2").render(studies=stories, record=record, config_text=config_text)


def _story(name: str, study: StudyTables, plots: Path) -> dict[str, Any]:
    figures = [
        entry | _image(plots / f"{entry['name']}.png") for entry in json.loads((plots / "figures.json").read_bytes())
    ]
    return {
        "name": name,
        "facts": study.facts,
        "data": describe_data(study.facts),
        "drawn_series": len({figure["ticker"] for figure in figures} - {None}),
        "glossary": glossary(study),
        "protocols": {protocol: PROTOCOLS[protocol] for protocol in study.tables["scores"]["protocol"]},
        "comparison": comparison_table(study),
        "figures": {section: [figure for figure in figures if figure["section"] == section] for section in SECTIONS},
        "tables": {section: detail_tables(study, section) for section in SECTIONS},
    }


def _image(path: Path) -> dict[str, Any]:
    content = path.read_bytes()
    width, height = struct.unpack(">II", content[16:24])
    return {"base64": base64.b64encode(content).decode(), "width": width, "height": height}
