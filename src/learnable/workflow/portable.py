"""Pickles that a job can read under an older Python than Snakemake's, as with `--sdm conda`."""

import io
import pickle
from collections.abc import Callable
from pathlib import Path

# The newest that every supported Python reads.
_PROTOCOL = 5


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> tuple[Callable[[str], Path], tuple[str]]:
        # Python 3.13 keeps the classes of paths in a module that no earlier one has.
        if isinstance(value, Path):
            return as_path, (str(value),)
        return NotImplemented


def as_path(text: str) -> Path:
    """Returns the path. Pickles name this function, which every Python finds in the same place."""
    return Path(text)


def portable_pickle(value: object) -> bytes:
    """Returns the value's pickle."""
    buffer = io.BytesIO()
    _Pickler(buffer, _PROTOCOL).dump(value)
    return buffer.getvalue()
