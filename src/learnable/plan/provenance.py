"""What it takes to repeat a run."""

import platform
from typing import Any

from learnable.config.schema import Settings
from learnable.plan.graph import Graph
from learnable.plan.studies import StudyPlan
from learnable.plan.user_code import library_version

_LIBRARIES = ["learnable", "snakemake", "numpy", "pandas", "pyarrow", "scipy", "sklearn", "xgboost", "statsmodels"]
_LIBRARIES += ["arch", "matplotlib", "yfinance"]


def provenance(settings: Settings, plans: dict[str, StudyPlan], graph: Graph) -> dict[str, Any]:
    config = settings.model_dump(mode="json")
    config["studies"] = {name: config["studies"][name] for name in plans}
    for name, plan in plans.items():
        config["studies"][name]["snapshot"] = plan.snapshot and plan.snapshot.folder.name
    return {
        "config": config,
        "versions": {"python": platform.python_version()} | {name: library_version(name) for name in _LIBRARIES},
        "input_sha256": {path: digest for plan in plans.values() for path, digest in plan.input_digests.items()},
        "code": dict(graph.code),
        "job_keys": {job.log: job.key for job in graph.jobs.values() if job.log.endswith(("samples.log", "score.log"))},
    }
