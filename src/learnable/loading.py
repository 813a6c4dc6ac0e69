"""Finds the function or class that a job names."""

import importlib
from typing import Any


def load(target: str) -> Any:
    """The object named by `package.module:name`."""
    module, _, name = target.rpartition(":")
    return getattr(importlib.import_module(module), name)
