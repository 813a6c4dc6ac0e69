"""Field types that give equal settings one spelling, so that a respelling refits nothing."""

import json
import re
from datetime import date
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from learnable.errors import suggest

T = TypeVar("T")


class UnknownKey(ValueError):
    def __init__(self, key: object, known: list[str]) -> None:
        super().__init__(f"unknown key. {suggest(key, known)}")
        self.key = key


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError(f"expected a mapping with keys from: {', '.join(cls.model_fields)}.")
        for key in given:
            if key not in cls.model_fields:
                raise UnknownKey(key, list(cls.model_fields))
        # `--config` passes a nested null as text.
        return {key: None if value in ("null", "None") else value for key, value in given.items()}


def defaults() -> Any:
    """A section that takes its own defaults when the config leaves it out."""
    return Field(default={}, validate_default=True)


def natural_order(value: Any) -> tuple[int, Any]:
    """Numbers by size, then text with its digits by size: `complex_5` before `complex_15`."""
    if isinstance(value, int | float):
        return 0, value
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return 1, re.sub(r"\d+", lambda digits: digits[0].zfill(12), text)


def as_list(value: Any) -> Any:
    if value is None:
        return []
    return value if isinstance(value, list | tuple) else [value]


def _sorted_once(values: list[Any]) -> list[Any]:
    return sorted({repr(value): value for value in values}.values(), key=natural_order)


def _typed(value: Any) -> Any:
    """YAML reads `1e-3` as text, and `--config` passes every nested value as text."""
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


def _quoted(value: Any) -> Any:
    if isinstance(value, bool | int | float):
        raise ValueError(f"YAML read this as {value!r}. Put it in quotes, as in 'ON' or '0700'.")
    return value


def as_target(name: str) -> str:
    """`package.module.Name` as `package.module:Name`. `file.py:name` stays."""
    return name if ":" in name else ":".join(name.rsplit(".", 1))


def _target(name: str) -> str:
    if not re.fullmatch(r"(.+\.py|\w+(\.\w+)*):\w+", as_target(name)) or name.endswith(".py"):
        raise ValueError(f"write it as file.py:name or package.module.Name, not '{name}'.")
    return as_target(name)


def _combination(name: str) -> str:
    return "+".join(dict.fromkeys(part.strip() for part in name.split("+")))


def _written_date(value: Any) -> Any:
    if isinstance(value, int | float):
        raise ValueError(f"write the date as YYYY-MM-DD, not {value!r}.")
    return value


Many = Annotated[list[T], BeforeValidator(as_list), AfterValidator(_sorted_once)]
Name = Annotated[str, AfterValidator(_safe_name)]
Text = Annotated[str, BeforeValidator(_quoted), Field(min_length=1)]
Day = Annotated[date, BeforeValidator(_written_date)]
Target = Annotated[str, AfterValidator(_target)]
FeatureSets = Annotated[str, AfterValidator(_combination)]
Count = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(gt=0, lt=1)]
Parameter = Annotated[Any, BeforeValidator(_typed)]
