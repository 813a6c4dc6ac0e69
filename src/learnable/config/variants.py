"""Turns a study into the list of things to fit."""

from itertools import product
from typing import NamedTuple

from learnable import catalog
from learnable.config.schema import Charts, Study


class Variant(NamedTuple):
    features: str
    selector: str
    model: str
    protocol: str
    role: str  # variant, benchmark, baseline or sweep


def sweep_points(study: Charts) -> list[tuple[str, int, str]]:
    """(encoding, terms, feature set). Terms past the last distinct one share one feature set."""
    distinct = study.windows.length // 2 + 1
    return [
        (encoding, terms, f"{encoding}_{min(terms, distinct)}")
        for encoding, terms in product(study.sweep.encodings, study.sweep.terms)
    ]


def list_variants(study: Study) -> list[Variant]:
    """Each fit once, in the order of the tables. A sweep point that is also listed keeps its listed role."""
    baselines = study.baselines if isinstance(study, Charts) else []
    sweep = sweep_points(study) if isinstance(study, Charts) else []
    listed = list(product(study.features, study.selectors or ["all"], study.models))
    listed += sorted((extra.features, extra.selector, extra.model) for extra in study.extra_variants)
    roles = {
        fit: "benchmark" if fit[0] == catalog.BENCHMARK else "variant"
        for fit in listed
        if fit[0] not in baselines or fit[1] != "all"
    }
    for features, model in product(baselines, study.models):
        roles[features, "all", model] = "baseline"
    for (_, _, features), model in product(sweep, study.models):
        roles.setdefault((features, "all", model), "sweep")
    protocols = [name for name in catalog.PROTOCOLS[study.task] if name in study.protocols]
    return [Variant(*fit, protocol, role) for protocol in protocols for fit, role in roles.items()]
