"""Resolves a study's `prices` and `labels` to what its jobs read."""

from typing import Any

from learnable.data.paths import find_files
from learnable.errors import UserError
from learnable.plan.fingerprint import Fingerprints

SOURCES = {
    "prices": {
        "simulated": "learnable.data.simulated:simulated_prices",
        "sample": "learnable.data.sample:sample_prices",
        "files": "learnable.data.price_files:read_price_files",
    },
    "labels": {
        "simulated": "learnable.data.simulated:simulated_labels",
        "files": "learnable.data.label_files:read_label_files",
    },
}


def source_spec(
    name: str, kind: str, study: dict[str, Any], seed: int, fingerprints: Fingerprints
) -> tuple[dict[str, Any], dict[str, str]]:
    """The loader with its arguments, and the digest of each file that it reads."""
    source = study[kind]
    if source == "simulated":
        return {"target": SOURCES[kind][source], "args": {"seed": seed}}, {}
    if source == "sample" and kind == "prices":
        return {"target": SOURCES[kind][source], "args": {}}, {}
    try:
        digests = {str(path): fingerprints.of_file(path) for path in find_files(source)}
    except (UserError, OSError) as error:
        raise UserError(f"studies.{name}.{kind}: {error}") from None
    return {"target": SOURCES[kind]["files"], "args": {"source": source}}, digests
