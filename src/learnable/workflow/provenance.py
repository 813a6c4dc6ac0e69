"""The files that bring a run's studies together, with what it takes to repeat it."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from learnable.data.files.paths import find_files
from learnable.report.page import render_page
from learnable.report.terminal import summary
from learnable.tables import StudyTables
from learnable.workflow.fingerprint import Fingerprints
from learnable.workflow.records import read_record


def pictures(plots: Iterable[Path]) -> list[Path]:
    """Returns the files that the page embeds, from each study's folder of figures."""
    return [
        folder / f"{entry['name']}.png"
        for folder in plots
        for entry in json.loads((folder / "figures.json").read_bytes())
    ]


def report_texts(
    config: dict[str, Any], tables: Iterable[StudyTables], plots: list[Path], jobs: list[str], sources: list[str]
) -> dict[str, str]:
    prints, studies = Fingerprints(), dict(zip(config["studies"], tables, strict=True))
    records = {name: held for name in jobs if name != "report" and (held := read_record(name))}
    used: dict[str, set[str]] = {}
    for job in records.values():
        for name, version in {"python": job.python, **job.libraries}.items():
            used.setdefault(name, set()).update([version] if version else [])
    versions = {name: prints.versions().get(name) for name in ("learnable", "snakemake")}
    prices = [job.outputs["prices"] for job in records.values() if "prices" in job.outputs]
    record = {
        "config": config,
        "versions": versions | {name: ", ".join(sorted(used[name])) for name in sorted(used)},
        "input_sha256": {str(path): prints.of_file(path) for s in [*sources, *prices] for path in find_files(s)},
        "code": {name: job.code for name, job in records.items()}
        | {path: digest for job in records.values() for path, digest in (job.modules | job.packages).items()},
        "command": "learnable run -j8 --configfile results/config.resolved.yaml",
    }
    config_text = yaml.safe_dump(config, default_flow_style=None, allow_unicode=True)
    places = ", ".join(["results/report.html", *(f"results/{name}/" for name in studies)])
    return {
        "page": render_page(studies, plots, record | {"config_text": config_text}),
        "summary": f"{summary(studies)}\nResults: {places}\n",
        "record": json.dumps(record, indent=1),
        "config": config_text,
    }
