"""The options for what a file cannot settle itself, and how the commands word an error."""

import shlex
from typing import Any

from pydantic import BaseModel

from learnable.config.fields import as_list
from learnable.config.study import Columns
from learnable.core.errors import Option, UserError, Wording


def column_mapping(pairs: list[str], flag: str = "--columns", fields: type[BaseModel] = Columns) -> dict[str, Any]:
    """Returns the setting `columns` that pairs of FIELD=HEADER amount to."""
    mapping: dict[str, Any] = {}
    for pair in pairs:
        field, _, header = pair.partition("=")
        if not header or field not in fields.model_fields:
            raise UserError(f"{flag} takes FIELD=HEADER, with FIELD one of {', '.join(fields.model_fields)}.")
        mapping[field] = [*mapping.get(field, []), header] if field == "ignore" else header
    return mapping


def as_flag(option: Option, prefix: str = "") -> str:
    """Returns the option as it is typed in a shell."""
    if isinstance(option.value, dict):
        pairs = [(field, name) for field, names in option.value.items() for name in as_list(names)]
        words = [f"{field}={name}" for field, name in pairs]
    else:
        words = [str(value) for value in as_list(option.value)]
    return f"--{prefix}{option.key.replace('_', '-')} {shlex.join(words)}"


class CommandWording(Wording):
    def option(self, option: Option, error: UserError) -> str:
        return as_flag(option)
