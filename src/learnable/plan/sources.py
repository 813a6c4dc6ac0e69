"""Resolves a study's `prices` and `labels` to what its jobs read."""

from typing import Any, NamedTuple

from learnable.config.schema import Charts, Settings
from learnable.data.files.paths import find_files
from learnable.errors import UserError
from learnable.layout import OUTPUTS
from learnable.plan.fingerprint import Fingerprints

LOADERS = {
    "prices": {
        "simulated": "learnable.data.simulated:simulated_prices",
        "sample": "learnable.data.sample:sample_prices",
        "yahoo": "learnable.data.yahoo.stored:snapshot_prices",
    },
    "labels": {
        "simulated": "learnable.data.simulated:simulated_labels",
        "yahoo": "learnable.data.yahoo.stored:snapshot_labels",
    },
}
FILE_LOADERS = {
    "prices": "learnable.data.files.prices:read_price_files",
    "labels": "learnable.data.files.labels:read_label_files",
}


class Source(NamedTuple):
    spec: dict[str, Any]
    # The digest of each file that it reads.
    digests: dict[str, str]


def resolve(name: str, kind: str, settings: Settings, fingerprints: Fingerprints) -> Source:
    study = settings.studies[name]
    source = study.labels if kind == "labels" and isinstance(study, Charts) else study.prices
    if source in LOADERS[kind]:
        receipt = OUTPUTS["download"]["receipt"].format(study=name)
        args = {"simulated": {"seed": settings.seed}, "yahoo": {"receipt": receipt}}.get(source, {})
        return Source({"target": LOADERS[kind][source], "args": args}, {})
    try:
        digests = {str(path): fingerprints.of_file(path) for path in find_files(source)}
    except (UserError, OSError) as error:
        raise UserError(f"studies.{name}.{kind}: {error}") from None
    options = {"source": source, "columns": study.columns.model_dump(exclude_none=True), "decimal": study.decimal}
    options["encoding"] = study.encoding
    if kind == "prices":
        options |= {"date_order": study.date_order, "timezone": study.timezone}
    elif isinstance(study, Charts):
        options["column"] = study.label.column
    return Source({"target": FILE_LOADERS[kind], "args": options}, digests)
