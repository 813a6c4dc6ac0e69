"""Field types that give equal settings one spelling, so that a respelling refits nothing."""

import json
import re
from collections.abc import Sequence
from datetime import date
from os import PathLike, fspath
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from learnable.core.errors import suggest

T = TypeVar("T")


class BadKey(ValueError):
    def __init__(self, key: object, fault: str) -> None:
        super().__init__(fault)
        self.key = key


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: object) -> object:
        known = [name for name, field in cls.model_fields.items() if not field.exclude]
        if not isinstance(given, dict):
            raise ValueError(f"expected a mapping with keys from: {', '.join(known)}.")
        for key in given:
            if key not in known:
                raise BadKey(key, f"unknown key. {suggest(key, known)}")
        # `--config` passes a nested null as text.
        return {
            k: None if isinstance(value, str) and value in ("null", "None") else value for k, value in given.items()
        }

    def only(self, keys: Sequence[str]) -> Self:
        """Returns a copy with no other settings, so that reading one fails. `a.b` keeps one of the section `a`."""
        part = self.model_copy()
        for name in type(self).model_fields.keys() - set(keys):
            if inner := [key.removeprefix(f"{name}.") for key in keys if key.startswith(f"{name}.")]:
                vars(part)[name] = getattr(self, name).only(inner)
            else:
                del vars(part)[name]
        return part


def defaults() -> Any:
    """Returns the field of a section that takes its own defaults when the config leaves it out."""
    return Field(default={}, validate_default=True)


def natural_order(value: object) -> tuple[int, float | str]:
    """Returns a key that sorts numbers by size, then text with its digits by size: `complex_5` before `complex_15`."""
    if isinstance(value, int | float):
        return 0, value
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True, default=repr)
    return 1, re.sub(r"\d+", lambda digits: digits[0].zfill(12), text)


def as_list(value: object) -> Sequence[object]:
    """Returns a lone value as a list of one, and null as an empty list."""
    if value is None:
        return []
    return value if isinstance(value, list | tuple) else [value]


def sorted_once[T](values: list[T]) -> list[T]:
    """Returns each value once, in natural order."""
    return sorted({repr(value): value for value in values}.values(), key=natural_order)


def _typed(value: object) -> object:
    """Returns a parameter with its own type. YAML reads `1e-3` as text, and `--config` every nested value."""
    if isinstance(value, dict):
        return {str(key): _typed(inner) for key, inner in sorted(value.items(), key=str)}
    if isinstance(value, list):
        return [_typed(inner) for inner in value]
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, str) and not re.fullmatch(r"0\d+", value):
        if re.fullmatch(r"-?\d+", value):
            return int(value)
        if re.fullmatch(r"-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", value):
            return float(value)
        words = {"true": True, "True": True, "false": False, "False": False, "null": None, "None": None}
        return words.get(value, value)
    return value


def _safe_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]{0,59}", name):
        raise ValueError(f"'{name}' becomes a folder name, so use up to 60 letters, digits, underscores and hyphens.")
    return name


def _quoted(value: object) -> object:
    if isinstance(value, bool | int | float):
        raise ValueError(f"YAML read this as {value!r}. Put it in quotes, as in 'ON' or '0700'.")
    return value


def as_target(name: str) -> str:
    """Returns `package.module.Name` as `package.module:Name`. `file.py:name` stays."""
    return name if ":" in name else ":".join(name.rsplit(".", 1))


def is_a_target(name: str) -> bool:
    """Returns whether the text has the form of a name of the user's code."""
    return bool(re.fullmatch(r"(.+\.py|\w+(\.\w+)*):\w+", as_target(name)))


def _target(name: object) -> object:
    if callable(name) or hasattr(name, "get_params"):
        return name
    if not isinstance(name, str) or not is_a_target(name) or name.endswith(".py"):
        raise ValueError(f"write it as file.py:name or package.module.Name, not '{name}'.")
    return as_target(name)


def is_frame(value: object) -> bool:
    """Returns whether it is a table or Series of pandas, or has the interface of those of Arrow and Polars."""
    return hasattr(type(value), "iloc") or hasattr(type(value), "__arrow_c_stream__")


def as_source(value: object) -> object:
    """Returns a built-in name, a path or, from Python, a frame or a dict of frames by ticker."""
    frames = list(value.values()) if isinstance(value, dict) else [value]
    if frames and all(map(is_frame, frames)):
        return value
    if any(hasattr(type(frame), "collect") for frame in frames):
        raise ValueError("a lazy frame holds no rows yet. Call its .collect().")
    if not isinstance(value, str | PathLike) or not str(value):
        raise ValueError(
            f"name a file, folder or glob, or from Python give a pandas, Polars or Arrow table; not {value!r:.60}."
        )
    return fspath(value)


def _combination(name: str) -> str:
    return "+".join(dict.fromkeys(part.strip() for part in name.split("+")))


def _written_date(value: object) -> object:
    if isinstance(value, int | float):
        raise ValueError(f"write the date as YYYY-MM-DD, not {value!r}.")
    return value


Many = Annotated[list[T], BeforeValidator(as_list), AfterValidator(sorted_once)]
Name = Annotated[str, AfterValidator(_safe_name)]
Text = Annotated[str, BeforeValidator(_quoted), Field(min_length=1)]
Day = Annotated[date, BeforeValidator(_written_date)]
OwnCode = Annotated[object, AfterValidator(_target)]
Source = Annotated[Any, AfterValidator(as_source)]
FeatureSets = Annotated[str, AfterValidator(_combination)]
Count = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(gt=0, lt=1)]
Parameter = Annotated[object, BeforeValidator(_typed)]
