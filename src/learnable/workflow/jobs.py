"""The jobs of a run, each with all that its result depends on. The rules say how they connect."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from learnable.config.study import BUILT_IN_SOURCES
from learnable.study.recipes import Recipes
from learnable.study.settings import Settings
from learnable.usercode.loading import Code
from learnable.workflow.fingerprint import targets_in


class Job(NamedTuple):
    rule: str
    wildcards: Mapping[str, str]
    spec: Any
    # Code that it loads though neither its script nor its spec names it, such as the classes in a pickled input.
    loads: Sequence[str] = ()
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
    def job(rule: str, spec: Any, wildcards: Mapping[str, str] = {}, **more: Any) -> Job:
        return Job(rule, {"study": recipes.name, **wildcards}, spec, **more)

    def files(spec: Code) -> list[str]:
        keys = vars(spec.args["study"]) if "study" in spec.args else ()
        return [source for key, source in recipes.study.sources() if key in keys and source not in BUILT_IN_SOURCES]

    task = recipes.task
    if recipes.snapshot:
        spec = recipes.download()
        manifest = str(recipes.snapshot.manifest)
        yield job("download", spec, reads=files(spec.args["fill"]), keeps=[manifest], options=recipes.settings.yahoo)
    yield job("prices", recipes.prices, reads=files(recipes.prices))
    yield job("samples", recipes.samples, reads=files(recipes.samples[0]))
    for name in recipes.parts:
        features = recipes.features(name)
        yield job("features", features, {"features": name}, reads=features.reads, loads=[task.samples.target])
    for protocol in recipes.protocols:
        yield job("folds", recipes.folds(protocol), {"protocol": protocol})
    for variant in recipes.variants:
        names = {key: value for key, value in variant._asdict().items() if key != "role"}
        selection, fitting = recipes.selection(variant), recipes.fitting(variant)
        if selection.shared:
            yield job("select", selection, {key: names[key] for key in names if key != "model"})
        if (shards := recipes.shards(variant.model)) > 1:
            for shard in range(shards):
                yield job("refit", (selection, fitting, shard, shards), names | {"shard": str(shard)})
            yield job("fit", (None, None), names)
            continue
        own = None if selection.shared else selection
        # A shared selection comes as a pickle, with its selector in it.
        loads = list(targets_in(selection))
        yield job("fit", (own, fitting), names, loads=loads, accepts=[(own, fitting._replace(importance=True))])
    if rivals(recipes.name, recipes.settings):
        yield job("tries", recipes.trials())
    yield job("score", recipes.scoring(), loads=[task.samples.target])
    yield job("plot", recipes.settings.plots, loads=[task.tables.target, task.figures])


def report_job(settings: Settings, studies: Mapping[str, Recipes], jobs: list[str], reads: list[str]) -> Job:
    config = settings.model_dump(mode="json")
    config["studies"] = {
        name: config["studies"][name] | {"snapshot": recipes.snapshot and recipes.snapshot.folder.name}
        for name, recipes in studies.items()
    }
    loads = [recipes.task.tables.target for recipes in studies.values()]
    return Job("report", {}, config, loads, reads, options=(jobs, reads))
