"""A unit of work, and the record of the key under which it last finished."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from learnable.plan.ownership import RECORDS

PARTIAL = Path("results/.partial")
FAILURES = Path(".snakemake/learnable-failures")


@dataclass(frozen=True)
class Job:
    step: str
    study: str | None
    settings: dict[str, Any]
    inputs: dict[str, Any]
    outputs: dict[str, str]
    log: str
    # Digest of the settings, code, library versions, user files and upstream keys.
    key: str
    # The key of each job that makes an input, by its log's path.
    upstream: dict[str, str]
    # Settings that cannot change the result, such as a download's pace. They are in no key.
    options: dict[str, Any] = field(default_factory=dict)

    def to_json(self) -> str:
        return json.dumps({**vars(self), "options": {}}, sort_keys=True)


def record_path(log: str) -> Path:
    return RECORDS / Path(log).relative_to("results").with_suffix(".json")


def recorded_key(log: str) -> str | None:
    path = record_path(log)
    return json.loads(path.read_bytes())["key"] if path.exists() else None
