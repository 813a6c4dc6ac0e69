"""The options for what a file cannot settle itself."""

import re
import shlex

import yaml

from learnable.config.study import Columns
from learnable.errors import UserError

_SETTING = r'`((?:date_order|decimal|timezone|encoding): [^`]+|columns: \{.*?"\})`'


def column_mapping(pairs: list[str]) -> dict[str, str]:
    mapping = {field: header for field, _, header in (pair.partition("=") for pair in pairs)}
    if not all(mapping.values()) or mapping.keys() - Columns.model_fields.keys():
        raise UserError(f"--columns takes FIELD=HEADER, with FIELD one of {', '.join(Columns.model_fields)}.")
    return mapping


def with_options(error: UserError, prefix: str = "") -> UserError:
    """Beside each of a study's settings that the advice names, the command's option for the same."""

    def with_option(setting: re.Match[str]) -> str:
        ((key, value),) = yaml.safe_load(setting[1]).items()
        values = [f"{field}={header}" for field, header in value.items()] if key == "columns" else [value]
        return f"{setting[0]} (here, `--{prefix}{key.replace('_', '-')} {shlex.join(values)}`)"

    return UserError(re.sub(_SETTING, with_option, str(error)))
