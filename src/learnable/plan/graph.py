"""The jobs of a run, each with a key that changes exactly when its result could."""

from collections.abc import Mapping
from typing import Any

from learnable.job import Job
from learnable.layout import LOGS, OUTPUTS
from learnable.plan.fingerprint import Fingerprints, digest


class Graph:
    def __init__(self, fingerprints: Fingerprints) -> None:
        self.fingerprints = fingerprints
        self.jobs: dict[str, Job] = {}
        self.code: dict[str, str] = {}
        self._makers: dict[str, Job] = {}

    def job(self, rule: str, wildcards: Mapping[str, str]) -> Job | None:
        return self.jobs.get(LOGS[rule].format(**wildcards))

    def add(
        self,
        rule: str,
        wildcards: Mapping[str, str],
        settings: dict[str, Any],
        inputs: Mapping[str, Any] | None = None,
        step: str = "run",
        user_files: Any = None,
    ) -> dict[str, str]:
        """Adds a job once and returns its outputs. `user_files` are digests of what it reads elsewhere."""
        log = LOGS[rule].format(**wildcards)
        if log not in self.jobs:
            target = f"learnable.steps.{rule}:{step}"
            inputs = dict(inputs or {})
            paths = [p for value in inputs.values() for p in (value if isinstance(value, list) else [value])]
            upstream = {self._makers[path].log: self._makers[path].key for path in paths}
            # A snapshot is the same whatever code or library fetched it.
            code = self.fingerprints.of_settings([{"target": target} if rule != "download" else {}, settings])
            self.code |= code
            outputs = {name: path.format(**wildcards) for name, path in OUTPUTS[rule].items()}
            key = digest([log, settings, code, upstream, user_files])
            job = Job(target, wildcards.get("study"), settings, inputs, outputs, log, key, upstream)
            self.jobs[log] = job
            self._makers.update(dict.fromkeys(outputs.values(), job))
        return self.jobs[log].outputs
