"""How built-in names find their code. A name that ends in `_K` takes a whole number, as in `complex_15`."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from learnable.usercode.loading import Code


class Entry(NamedTuple):
    target: str
    # What the page tells a reader who has not seen the config.
    meaning: str


def split_name(name: str) -> tuple[str, int | None]:
    """`complex_15` gives ("complex_K", 15), and `raw` gives ("raw", None)."""
    match = re.fullmatch(r"(.+)_([1-9][0-9]*)", name)
    return (f"{match[1]}_K", int(match[2])) if match else (name, None)


def built_in(name: str, registry: Mapping[str, Entry], **args: Any) -> Code:
    family, count = split_name(name)
    return Code(registry[family].target, args | ({} if count is None else {"count": count}))
