"""How jobs store what they make. A file's suffix says how."""

import json
import pickle
from collections.abc import Iterable, Iterator
from pathlib import Path

from learnable.usercode.loading import Unpickler


def read_values[T](path: str, kind: type[T]) -> Iterator[T]:
    """Yields what a file holds, which must be of this kind. Only a `.pickles` file holds more than one value."""
    for value in _values_in(Path(path)):
        if not isinstance(value, kind):
            raise TypeError(f"{path} holds a {type(value).__name__}, not a {kind.__name__}.")
        yield value


def read_value[T](path: str, kind: type[T]) -> T:
    """Returns the first value in a file."""
    return next(read_values(path, kind))


def _values_in(path: Path) -> Iterator[object]:
    if path.suffix == ".parquet":
        import pandas as pd

        yield pd.read_parquet(path)
    elif path.suffix == ".json":
        yield json.loads(path.read_bytes())
    else:
        with path.open("rb") as file:
            while file.peek(1):
                yield Unpickler(file).load()


def write_value(value: object, path: Path) -> None:
    """Stores a value. A function is called with the path of a file or folder to make."""
    import pandas as pd

    if callable(value):
        value(path)
    elif isinstance(value, str):
        path.write_text(value, encoding="utf-8")
    elif path.suffix == ".parquet":
        pd.DataFrame(value).to_parquet(path, index=False)
    elif path.suffix == ".csv":
        from learnable.core.spreadsheet import write_csv

        write_csv(pd.DataFrame(value), path)
    else:
        values = value if path.suffix == ".pickles" and isinstance(value, Iterable) else [value]
        with path.open("wb") as file:
            for one in values:
                pickle.dump(one, file, pickle.HIGHEST_PROTOCOL)
