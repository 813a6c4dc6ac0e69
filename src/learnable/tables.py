"""A study's tables and facts, as scoring hands them to the figures and the page."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd


class StudyTables(NamedTuple):
    facts: dict[str, Any]
    tables: dict[str, pd.DataFrame]

    def save(self, folder: Path) -> None:
        folder.mkdir()
        (folder / "facts.json").write_text(json.dumps(self.facts))
        for name, table in self.tables.items():
            table.to_parquet(folder / f"{name}.parquet", index=False)

    @classmethod
    def open(cls, folder: str) -> "StudyTables":
        tables = {path.stem: pd.read_parquet(path) for path in sorted(Path(folder).glob("*.parquet"))}
        return cls(json.loads(Path(folder, "facts.json").read_bytes()), tables)


def rows_where(table: pd.DataFrame, **values: Any) -> pd.DataFrame:
    for column, value in values.items():
        table = table[table[column] == value]
    return table
