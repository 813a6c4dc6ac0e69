"""The files that bring a run's studies together, with what it takes to repeat it."""

import json
from collections.abc import Iterable
from pathlib import Path

import yaml

from learnable.core.tables import StudyTables
from learnable.data.files.paths import find_files
from learnable.report.page import render_page
from learnable.report.terminal import summary
from learnable.workflow.fingerprint import Fingerprints
from learnable.workflow.records import Record, read_record
from learnable.workflow.specs import RunFiles


def pictures(plots: Iterable[Path]) -> list[Path]:
    """Returns the files that the page embeds, from each study's folder of figures."""
    return [
        folder / f"{entry['name']}.png"
        for folder in plots
        for entry in json.loads((folder / "figures.json").read_bytes())
    ]


def report_texts(
    config: dict[str, object], studies: dict[str, StudyTables], plots: list[Path], run: RunFiles
) -> dict[str, str]:
    """Returns the text of each of the report's outputs, by its name in the rule."""
    fingerprints = Fingerprints()
    records = {name: held for name in run.jobs if name != "report" and (held := read_record(name))}
    prices = [record.outputs["prices"] for record in records.values() if "prices" in record.outputs]
    inputs = [path for source in [*run.sources, *prices] for path in find_files(source)]
    code = {name: record.all_our_code() for name, record in records.items()}
    for record in records.values():
        code |= record.modules | record.packages
    run_record = {
        "config": config,
        "versions": _versions(records.values(), fingerprints),
        "input_sha256": {str(path): fingerprints.of_file(path) for path in inputs},
        "code": code,
        "command": "learnable run -j8 --configfile results/config.resolved.yaml",
    }
    config_text = yaml.safe_dump(config, default_flow_style=None, allow_unicode=True)
    places = ", ".join(["results/report.html", *(f"results/{name}/" for name in studies)])
    return {
        "page": render_page(studies, plots, run_record | {"config_text": config_text}),
        "summary": f"{summary(studies)}\nResults: {places}\n",
        "record": json.dumps(run_record, indent=1),
        "config": config_text,
    }


def _versions(records: Iterable[Record], fingerprints: Fingerprints) -> dict[str, str | None]:
    """Returns the versions that the jobs ran with. A library that was upgraded between them has several."""
    used: dict[str, set[str]] = {}
    for record in records:
        for name, version in {"python": record.python, **record.libraries}.items():
            used.setdefault(name, set()).update([version] if version else [])
    installed = {name: fingerprints.versions().get(name) for name in ("learnable", "snakemake")}
    return installed | {name: ", ".join(sorted(used[name])) for name in sorted(used)}
