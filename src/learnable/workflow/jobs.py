"""The jobs of a run, each with all that its result depends on. The rules say how they connect."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from learnable.config.settings import Settings
from learnable.config.study import BUILT_IN_SOURCES
from learnable.loading import Code
from learnable.recipes import Recipes


class Job(NamedTuple):
    rule: str
    wildcards: Mapping[str, str]
    spec: Any
    # The package's functions that its script calls, besides those that the spec names.
    calls: Sequence[str] = ()
    # The user's files, folders and globs.
    reads: Sequence[str] = ()
    # Files outside results/ that the job may add to, and that must stay as it left them.
    keeps: Sequence[str] = ()
    # Other specs whose result will do as well.
    accepts: Sequence[Any] = ()
    # What cannot change the result, such as a download's pace.
    options: Any = None

    @property
    def name(self) -> str:
        values = list(self.wildcards.values())
        return "/".join([*values[:1], self.rule, *values[1:]])


def rivals(name: str, settings: Settings) -> list[str]:
    """The run's other studies whose tries may count against this one's."""
    return [
        other for other in settings.run if other != name and settings.studies[other].task == settings.studies[name].task
    ]


def study_jobs(recipes: Recipes) -> Iterator[Job]:
    def job(rule: str, spec: Any, stages: str, wildcards: Mapping[str, str] = {}, **more: Any) -> Job:
        calls = [f"learnable.pipeline:{stage}" for stage in stages.split()] + more.pop("calls", [])
        return Job(rule, {"study": recipes.name, **wildcards}, spec, calls, **more)

    def files(spec: Code) -> list[str]:
        keys = vars(spec.args["study"]) if "study" in spec.args else ()
        return [source for key, source in recipes.study.sources() if key in keys and source not in BUILT_IN_SOURCES]

    if recipes.snapshot:
        spec, manifest = recipes.download(), str(recipes.snapshot.manifest)
        pace = recipes.settings.yahoo
        yield job("download", spec, "", reads=files(spec.args["fill"]), keeps=[manifest], options=pace)
    writers = ["learnable.data.frames:write_prices", "learnable.data.frames:read_prices"]
    yield job("prices", recipes.prices, "prices", reads=files(recipes.prices), calls=writers)
    yield job("samples", recipes.samples, "samples", reads=files(recipes.samples[0]), calls=writers)
    for name in recipes.parts:
        features = recipes.features(name)
        yield job("features", features, "features", {"features": name}, reads=features.reads)
    for protocol in recipes.protocols:
        yield job("folds", recipes.folds(protocol), "folds", {"protocol": protocol})
    for variant in recipes.variants:
        names = {key: value for key, value in variant._asdict().items() if key != "role"}
        selection, fitting = recipes.selection(variant), recipes.fitting(variant)
        if selection.shared:
            yield job("select", selection, "prepare", {key: names[key] for key in names if key != "model"})
        if (shards := recipes.shards(variant.model)) > 1:
            for shard in range(shards):
                yield job("refit", (selection, fitting, shard, shards), "prepare fit", names | {"shard": str(shard)})
            yield job("fit", (None, None), "gather", names)
            continue
        own = None if selection.shared else selection
        stages = "prepare fit" if own else "fit"
        yield job("fit", (own, fitting), stages, names, accepts=[(own, fitting._replace(importance=True))])
    if rivals(recipes.name, recipes.settings):
        yield job("tries", recipes.trials(), "tries")
    yield job("score", recipes.scoring(), "score")
    drawing = ["learnable.report.figures.gallery:draw_all", recipes.task.figures]
    yield job("plot", recipes.settings.plots, "", calls=drawing)


def report_job(settings: Settings, studies: Mapping[str, Recipes], jobs: list[str], reads: list[str]) -> Job:
    config = settings.model_dump(mode="json")
    config["studies"] = {
        name: config["studies"][name] | {"snapshot": recipes.snapshot and recipes.snapshot.folder.name}
        for name, recipes in studies.items()
    }
    return Job("report", {}, config, ["learnable.workflow.provenance:report_texts"], reads, options=(jobs, reads))
