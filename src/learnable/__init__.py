"""Can this be learned from price history, and is the score real?"""

from importlib import import_module
from typing import Any

__all__ = ["Result", "UserError", "audit", "evaluate"]
# Imported on first use, since pandas and scikit-learn take over a second.
_HOMES = {
    "Result": "study.result",
    "UserError": "core.errors",
    "audit": "auditing.judge",
    "evaluate": "study.evaluating",
}


def __getattr__(name: str) -> Any:
    if name == "pipeline":
        return import_module("learnable.pipeline")
    if name not in _HOMES:
        raise AttributeError(f"module 'learnable' has no attribute '{name}'")
    return getattr(import_module(f"learnable.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
