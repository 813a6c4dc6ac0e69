"""Turns pydantic's account of bad settings into ours."""

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from learnable.config.fields import BadKey
from learnable.core.errors import UserError


def explained(error: ValidationError) -> UserError:
    """Returns the first fault, which carries the others."""
    first, *others = map(_explain, error.errors())
    first.others = others
    return first


def _explain(problem: ErrorDetails) -> UserError:
    path = [str(part) for part in problem["loc"] if part != "[key]"]
    cause = problem.get("ctx", {}).get("error")
    if isinstance(cause, BadKey):
        path.append(str(cause.key))
    if isinstance(cause, ValueError):
        fault = str(cause)
    elif problem["type"] == "missing":
        fault = "this key is required."
    elif problem["type"].startswith("date"):
        fault = f"write the date as YYYY-MM-DD, not {problem['input']!r}."
    else:
        fault = f"{problem['msg']}, not {problem['input']!r}."
    return UserError(fault, setting=".".join(path))
