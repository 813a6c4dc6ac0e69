import hashlib
import json
from pathlib import Path
from typing import Any

import yaml

from learnable.job import Job
from learnable.layout import OUTPUTS
from learnable.report.page import render_page
from learnable.report.terminal import summary
from learnable.tables import StudyTables


def run(job: Job) -> None:
    record: dict[str, Any] = job.settings | {"command": f"learnable run -j8 --configfile {OUTPUTS['report']['config']}"}
    for path in job.inputs["prices"]:
        with open(path, "rb") as file:
            record["input_sha256"][path] = hashlib.file_digest(file, "sha256").hexdigest()
    names = dict.fromkeys(record["config"]["run"])
    studies = dict(zip(names, map(StudyTables.open, job.inputs["tables"]), strict=True))
    config_text = yaml.safe_dump(record["config"], default_flow_style=None, allow_unicode=True)
    texts = {
        "page": render_page(studies, job.inputs["plots"], record, config_text),
        "summary": summary(studies),
        "record": json.dumps(record, indent=1),
        "config": config_text,
    }
    for name, text in texts.items():
        Path(job.outputs[name]).write_text(text, encoding="utf-8")
