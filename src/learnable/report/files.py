"""A study's tables as CSV files."""

from pathlib import Path

from learnable.core.spreadsheet import write_csv
from learnable.core.tables import StudyTables


def write_detail_tables(study: StudyTables, folder: Path) -> None:
    """Makes the folder, with a file for each table that does not lie in the study's own."""
    folder.mkdir()
    for name, table in study.tables.items():
        if not table.is_main:
            write_csv(study.published(name), folder / f"{name}.csv")
