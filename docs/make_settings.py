"""Writes settings.md from the settings' models, config.yaml and the registries of built-in names.

Run it after changing any of those: python docs/make_settings.py
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from learnable.config.fields import OwnCode, Section, Source
from learnable.config.study import Extra, FileSettings, Forecasting, Study
from learnable.core.variants import ALL_DATES
from learnable.location import WORKFLOW
from learnable.models.built_in import MODELS, SELECTOR_MEANINGS
from learnable.splits.protocols import protocols_of
from learnable.study.load import read_config
from learnable.study.settings import Settings
from learnable.tasks.built_in import TASKS
from learnable.tasks.direction.settings import Direction, Label, Screening

PAGE = Path(__file__).with_name("settings.md")
CONFIG: dict[str, Any] = read_config(WORKFLOW / "config.yaml")

_INTRODUCTION = """\
<!-- Written by docs/make_settings.py. To change a meaning, edit the setting's description and run that again. -->
# Settings

Every key of a config, and [every built-in name](#built-in-names). [Configuration](configuration.md) shows how to write
a config, and the [glossary](glossary.md) explains the terms.

```yaml
statistics: {alpha: 0.01}      # `statistics.alpha`, at the top level
studies:
  direction:
    label: {horizon: 5}        # `label.horizon`, in a study
```

- A dot in a key is one level of nesting, and `<name>` is a name that you choose.
- A key with an empty default is unset (`null`) unless you give it.
- A *table* is a file, folder or glob; [from Python](python.md), a frame will do too.
- *Code* is written `file.py:name` or `package.module.Name`; from Python, the object itself will do too.
- A *date* is written `2020-01-31`.
- A *mapping* holds keys and values, as in `{max_depth: 3}`."""

_KINDS_OF_VALUE = {
    bool: "`true` or `false`",
    int: "whole number",
    float: "number",
    str: "text",
    date: "date",
    dict: "mapping",
}
_BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


class Setting(NamedTuple):
    """One row of a table. Each cell is Markdown."""

    key: str
    default: str
    allowed: str
    meaning: str


def as_written(value: object) -> str:
    """Returns a value as a config would have it, on one line."""
    if isinstance(value, dict):
        pairs = (f"{key}: {as_written(inner)}" for key, inner in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_written, value)) + "]"
    if isinstance(value, str) and value[:1].isalpha():
        return value
    return json.dumps(value).removesuffix(".0")


def code(value: object) -> str:
    """Returns a value in Markdown's code style."""
    return f"`{as_written(value)}`"


def allowed_values(annotation: Any, metadata: Sequence[object] = ()) -> str:
    """Returns, in words, what a type and its constraints allow."""
    origin = get_origin(annotation)
    arguments = get_args(annotation)
    if origin is Annotated:
        return allowed_values(arguments[0], [*arguments[1:], *metadata])
    if origin in (Union, UnionType):
        (kind,) = set(arguments) - {NoneType}
        return allowed_values(kind, metadata)
    if origin is Literal:
        return ", ".join(map(code, arguments))
    if origin is list:
        return f"list, each: {allowed_values(arguments[0])}"
    if get_args(Source)[1] in metadata:
        return "table"
    if get_args(OwnCode)[1] in metadata:
        return "code"
    if is_section(annotation):
        return "mapping"
    kind = _KINDS_OF_VALUE[origin or annotation]
    bounds = " and ".join(bounds_in(metadata))
    return f"{kind} {bounds}".strip()


def bounds_in(metadata: Iterable[object]) -> Iterator[str]:
    """Yields each limit on a number, such as `≥ 1`."""
    for constraint in metadata:
        if isinstance(constraint, FieldInfo):
            yield from bounds_in(constraint.metadata)
        for name, sign in _BOUNDS.items():
            if hasattr(constraint, name):
                yield f"{sign} {getattr(constraint, name):,}"


def is_section(annotation: object) -> bool:
    """Returns whether the type is a group of settings."""
    return isinstance(annotation, type) and issubclass(annotation, Section)


def section_within(annotation: object) -> type[Section] | None:
    """Returns the group of settings that a list, a mapping or an optional type holds, if it holds one."""
    for argument in get_args(annotation):
        section = argument if is_section(argument) else section_within(argument)
        if section:
            return section
    return None


def description(model: type[Section], name: str) -> str:
    """Returns a setting's description. A task that only changes the default keeps the one that it inherits."""
    for base in filter(is_section, model.__mro__):
        field = base.model_fields.get(name)  # type: ignore[attr-defined]
        if field and field.description:
            return field.description
    raise ValueError(f"{model.__module__}.{model.__name__}.{name} needs a Field(description=...).")


def default_horizons() -> str:
    """Returns the default horizon of each kind of label."""
    kinds = get_args(Label.model_fields["kind"].annotation)
    labels = [Label.model_validate({"kind": kind}) for kind in kinds if kind != "own"]
    horizons = [f"{label.kind}: {code(label.horizon)}" for label in labels]
    return "<br>".join([*horizons, "own: required"])


def declared_default(field: FieldInfo) -> str:
    """Returns the default that a field declares, which is empty for `null`."""
    if field.is_required():
        return "required"
    return "" if field.default is None else code(field.default)


def default_of(model: type[Section], name: str) -> str:
    """Returns a setting's default, with what it depends on."""
    plain = declared_default(model.model_fields[name])
    # These are not settled by the field alone.
    special: dict[tuple[type[Section], str], str] = {
        (Settings, "run"): code(CONFIG["run"]),
        (Settings, "studies"): code(CONFIG["studies"]),
        (Settings, "models"): "[the default grids](#models)",
        (Extra, "lag"): "`1`; required for rows dated on firsts of the month",
        (Label, "kind"): f"{plain}; `own` if `label.function` is given",
        (Label, "horizon"): default_horizons(),
        (Screening, "own"): f"{plain}; `true` if you give `adf_level` or `vif_limit` a number",
        (Direction, "selectors"): f"{plain}, but only `all` for a feature set with columns of your own",
    }
    return special.get((model, name), plain)


def settings_of(model: type[Section], prefix: str = "") -> Iterator[Setting]:
    """Yields a row for each of a model's settings, at every depth."""
    for name, field in model.model_fields.items():
        if field.exclude:
            continue
        key = f"{prefix}{name}"
        annotation: Any = field.annotation
        if is_section(annotation):
            yield from settings_of(annotation, f"{key}.")
            continue
        allowed = allowed_values(annotation, field.metadata)
        if key == "task":
            allowed = ", ".join(map(code, TASKS))
        yield Setting(key, default_of(model, name), allowed, description(model, name))
        section = section_within(annotation)
        # Studies have tables of their own.
        if section and section is not Study:
            step = ".<name>." if get_origin(annotation) is dict else "."
            yield from own_settings_of(section, f"{key}{step}")


def own_settings_of(model: type[Section], prefix: str = "") -> list[Setting]:
    """Returns a model's rows, less those that the table for reading a file has."""
    of_files = set(settings_of(FileSettings, prefix))
    return [setting for setting in settings_of(model, prefix) if setting not in of_files]


def shared_settings(base: type[Study]) -> list[Setting]:
    """Returns the rows of a class that several tasks share, with each task's default where those differ."""
    tasks = {name: task.settings for name, task in TASKS.items() if issubclass(task.settings, base)}
    defaults = {name: {row.key: row.default for row in settings_of(model)} for name, model in tasks.items()}
    rows = []
    for setting in own_settings_of(base):
        by_task = {name: defaults[name][setting.key] for name in tasks}
        default, *others = set(by_task.values())
        if others:
            default = "<br>".join(f"{name}: {value}" for name, value in by_task.items())
        rows.append(setting._replace(default=default))
    return rows


def without(settings: Iterable[Setting], shown: Iterable[Setting]) -> list[Setting]:
    """Returns the settings whose keys are not among those shown already."""
    keys = {setting.key for setting in shown}
    return [setting for setting in settings if setting.key not in keys]


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Returns a Markdown table whose first column is in code style."""
    lines = [headers, ["---"] * len(headers)]
    lines += [[f"`{name}`", *cells] for name, *cells in rows]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def settings_table(settings: Iterable[Setting]) -> str:
    """Returns the Markdown table of these settings."""
    return table(["Key", "Default", "Allowed", "Meaning"], settings)


def settings_parts() -> Iterator[str]:
    """Yields the headings, paragraphs and tables of the settings."""
    of_every_study = shared_settings(Study)
    of_forecasts = without(shared_settings(Forecasting), of_every_study)
    yield "## Top level"
    yield settings_table(settings_of(Settings))
    yield "## Every study"
    yield "These keys, and all that follow, go under `studies.<name>`."
    yield settings_table(of_every_study)
    yield "## Reading a file"
    yield (
        "Most files need none of these, and the error names the one to set [if a file is ambiguous](data.md). In a "
        "study they apply\nto its prices and labels. Each `extra` table and `universe.members` take them beside their "
        "own `file`. The members have\ntheir own `columns`, and fall back on the study's `date_order`, `timezone` and "
        "`encoding`."
    )
    yield settings_table(settings_of(FileSettings))
    yield "## Direction and ranking studies"
    yield settings_table(of_forecasts)
    for name, task in TASKS.items():
        yield f"## {name.capitalize()} studies"
        of_task = without(own_settings_of(task.settings), [*of_every_study, *of_forecasts])
        splits_last = sorted(of_task, key=lambda setting: setting.key.startswith("splits."))
        yield settings_table(splits_last)


def names_table(meanings_by_task: Mapping[str, Mapping[str, str]]) -> str:
    """Returns a table with each name once, beside the tasks that have it."""
    tasks: dict[tuple[str, str], list[str]] = {}
    for task, meanings in meanings_by_task.items():
        for name, meaning in meanings.items():
            tasks.setdefault((name, meaning), []).append(task)
    rows = [(name, ", ".join(having), meaning) for (name, meaning), having in tasks.items()]
    return table(["Name", "Tasks", "Meaning"], rows)


def protocol_meanings(study: type[Study]) -> dict[str, str]:
    """Returns what each of a task's protocols does."""
    splits: Any = study.model_fields["splits"].annotation
    return {name: protocol.meaning for name, protocol in protocols_of(splits).items()}


def models_table() -> str:
    """Returns the table of the built-in models, with the grids that config.yaml gives them."""
    rows = []
    for name, model in MODELS.items():
        tasks = [task for task in TASKS if model.kind in (TASKS[task].kind, None)]
        grid = CONFIG["models"].get(name, {}).get("grid")
        rows.append((name, ", ".join(tasks), model.meaning, code(grid) if grid else ""))
    return table(["Name", "Tasks", "Meaning", "Default grid"], rows)


def built_in_parts() -> Iterator[str]:
    """Yields the headings, paragraphs and tables of the built-in names."""
    yield "## Built-in names"
    yield "Put a whole number in place of K, as in `complex_15` or `pca_4`. You can also add [your own](own-ideas.md)."
    yield "### Feature sets"
    yield names_table({name: task.feature_sets() for name, task in TASKS.items()})
    yield "### Selectors"
    yield table(["Name", "Meaning"], SELECTOR_MEANINGS.items())
    yield "### Models"
    yield models_table()
    yield "### Protocols"
    yield names_table({name: protocol_meanings(task.settings) for name, task in TASKS.items()})
    yield f"`{ALL_DATES}` cannot be listed under `protocols`. A study that has only signals gets it by itself."


def page() -> str:
    """Returns the text of settings.md."""
    return "\n\n".join([_INTRODUCTION, *settings_parts(), *built_in_parts()]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
