"""The jobs of a run, each with all that its result depends on. The rules say how they connect."""

from collections.abc import Iterator, Mapping, Sequence

from learnable.config.study import BUILT_IN_SOURCES
from learnable.core.variants import NO_MODEL, VARIANT, Variant, set_of_batch
from learnable.study.recipes import Recipes
from learnable.study.settings import Settings
from learnable.tasks.task import AnyTask
from learnable.workflow.fingerprint import users_code_in
from learnable.workflow.specs import FitSpec, Job, PlotSpec, ReportSpec, RunFiles, TableSpec


def rivals(name: str, settings: Settings) -> list[str]:
    """Returns the run's other studies whose tries may count against this one's."""
    task = settings.studies[name].task
    return [other for other in settings.run if other != name and settings.studies[other].task == task]


def study_jobs(recipes: Recipes) -> Iterator[Job]:
    """Yields every job of one study."""
    study = {"study": recipes.name}
    if recipes.snapshot:
        spec = recipes.download()
        manifest = str(recipes.snapshot.manifest)
        yield Job(
            "download", study, spec, reads=_files(recipes, spec.task), keeps=[manifest], options=recipes.settings.yahoo
        )
    yield Job("prices", study, recipes.prices(), reads=_files(recipes, recipes.prices()))
    label_code = list(users_code_in(recipes.study.own_code()))
    yield Job("samples", study, recipes.samples(), reads=_files(recipes, recipes.samples()), loads=label_code)
    for name in recipes.feature_jobs:
        in_its_set = len(recipes.formulas_of(set_of_batch(name)))
        reads = _read_by(recipes, name)
        yield Job("features", study | {"features": name}, recipes.features(name), reads=reads, options=in_its_set)
    for protocol in recipes.protocols:
        yield Job("folds", study | {"protocol": protocol}, recipes.folds(protocol))
    for batch, formulas in recipes.batches.items():
        searching = recipes.searching(formulas)
        loads = label_code if searching.shuffling else []
        reads = _files(recipes, searching.task)
        yield Job("search", study | {"batch": batch}, searching, loads, reads, options=len(recipes.formulas))
    for variant in recipes.variants:
        yield from _fit_jobs(recipes, variant)
    for variant in recipes.with_placebos:
        reads = [path for name in variant.parts for path in _read_by(recipes, name)]
        yield Job("placebo", _wildcards(recipes, variant), recipes.placebo(variant), reads=reads, loads=label_code)
    scoring = recipes.scoring()
    entries = map(recipes.settings.features.get, sorted(recipes.study.feature_sets()))
    # Its spec holds the formulas themselves. Their files are named for the record of the run.
    reads = [*_files(recipes, scoring.searching.task), *(one.formulas for one in entries if one and one.formulas)]
    if rivals(recipes.name, recipes.settings):
        yield Job("tries", study, scoring, reads=reads)
    yield Job("score", study, scoring, reads=reads)
    for table in recipes.task.own_files:
        yield Job("table", study | {"table": table}, TableSpec(table))
    yield Job("plot", study, PlotSpec(type(recipes.task), recipes.settings.plots))


def _files(recipes: Recipes, stage: AnyTask) -> list[str]:
    """Returns the user's files, folders and globs among the settings that a stage is given."""
    given = vars(stage.study)
    return [source for key, source in recipes.study.sources() if key in given and source not in BUILT_IN_SOURCES]


def _read_by(recipes: Recipes, feature_set: str) -> list[str]:
    """Returns the user's files that computing a feature set opens."""
    if formulas := recipes.formulas_of(feature_set):
        return _files(recipes, recipes.task.only(recipes.needs_of(formulas)))
    own = recipes.settings.features.get(feature_set)
    return own.reads if own else []


def _wildcards(recipes: Recipes, variant: Variant) -> dict[str, str]:
    return {"study": recipes.name} | {part: getattr(variant, part) for part in [*VARIANT, "protocol"]}


def _fit_jobs(recipes: Recipes, variant: Variant) -> Iterator[Job]:
    wildcards = _wildcards(recipes, variant)
    if variant.model == NO_MODEL:
        yield Job("fit", wildcards, recipes.following())
        return
    preparing = recipes.preparing(variant)
    spec = FitSpec(preparing, recipes.fitting(variant))
    shards = recipes.task.shards
    if shards > 1:
        for shard in range(shards):
            yield Job("refit", wildcards | {"shard": str(shard)}, spec._replace(shard=shard, shards=shards))
        # It only gathers the shards.
        yield Job("fit", wildcards, None)
        return
    if recipes.task.shares_selection:
        yield Job("select", {name: value for name, value in wildcards.items() if name != "model"}, preparing)
        spec = spec._replace(preparing=None)
    with_importance = spec._replace(fitting=spec.fitting._replace(importance=True))
    # A shared selection comes as a pickle, with its selector in it.
    yield Job("fit", wildcards, spec, loads=list(users_code_in(preparing)), accepts=[with_importance])


def report_job(settings: Settings, studies: Mapping[str, Recipes], jobs: list[str], reads: Sequence[str]) -> Job:
    """Returns the job that brings the studies together. It shows the config, with the snapshots that were used."""
    config = settings.model_dump(mode="json")
    config["studies"] = {
        name: config["studies"][name] | {"snapshot": recipes.snapshot and recipes.snapshot.folder.name}
        for name, recipes in studies.items()
    }
    return Job("report", {}, ReportSpec(config, list(studies)), reads=reads, options=RunFiles(jobs, reads))
