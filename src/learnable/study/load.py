"""Merges config layers and turns whatever is wrong with them into one message."""

from collections.abc import Mapping
from pathlib import Path

import yaml
from pydantic import ValidationError

from learnable.config.explaining import explained
from learnable.core.errors import UserError
from learnable.location import WORKFLOW
from learnable.study.formulas import formulas_by_set, with_formulas_named
from learnable.study.settings import Settings
from learnable.study.validation import check_formulas, check_settings


def read_config(path: Path) -> dict[str, object]:
    """Returns the keys and values of a YAML file."""
    try:
        content = yaml.safe_load(path.read_bytes()) or {}
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise UserError(f"{path} cannot be read as YAML: {error}") from None
    if not isinstance(content, dict):
        raise UserError(f"{path} must hold keys and values, such as `run: [direction]`.")
    refuse_repeated_keys(path)
    return content


def refuse_repeated_keys(path: Path) -> None:
    """Refuses a key that is given twice. YAML readers keep the last, and say nothing."""
    pending = [yaml.compose(path.read_bytes(), yaml.SafeLoader)]
    visited = set()
    while pending:
        node = pending.pop()
        if id(node) in visited:
            continue
        visited.add(id(node))
        if isinstance(node, yaml.SequenceNode):
            pending += node.value
        elif isinstance(node, yaml.MappingNode):
            lines: dict[str, int] = {}
            for key, value in node.value:
                name = str(key.value)
                line = key.start_mark.line + 1
                if name in lines and name != "<<":
                    raise UserError(
                        f"the key '{name}' is on line {lines[name]} and again on line {line}, where it would replace "
                        "the first.",
                        "Merge the two.",
                        file=str(path),
                    )
                lines[name] = line
                pending.append(value)


def merge(base: Mapping[str, object], changes: Mapping[str, object]) -> dict[str, object]:
    """Returns the base with the changes. Mappings merge at every depth; lists and plain values replace."""
    merged = dict(base)
    for key, value in changes.items():
        held = merged.get(key)
        if isinstance(value, Mapping) and isinstance(held, Mapping):
            merged[key] = merge(held, value)
        else:
            merged[key] = value
    return merged


def load_settings(*layers: Mapping[str, object]) -> Settings:
    """Returns the workflow's defaults with each layer merged over them, validated."""
    config = read_config(WORKFLOW / "config.yaml")
    for layer in layers:
        config = merge(config, layer)
    try:
        settings = Settings.model_validate(with_formulas_named(config))
    except ValidationError as error:
        raise explained(error) from None
    for name, study in settings.studies.items():
        settings.studies[name] = study.settled(settings.seed, settings.features)
    check_settings(settings)
    used = {part for name in settings.run for part in settings.studies[name].feature_sets()}
    settings = settings.model_copy(update={"formulas": formulas_by_set(settings.features, used)})
    check_formulas(settings)
    return settings
