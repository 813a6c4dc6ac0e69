import sys

from learnable.data.files.labels import read_label_files
from learnable.data.files.prices import read_price_files
from learnable.data.frames import COLUMNS, notes_table
from learnable.data.quality import check_prices, collapse_duplicates
from learnable.errors import UserError
from learnable.spreadsheet import write_csv


def read(source: str, labels: bool, columns: list[str], date_order: str | None, decimal: str | None) -> None:
    """The table goes to standard output as it is in the file; what a study would drop goes to standard error."""
    mapping = {field: header for field, _, header in (pair.partition("=") for pair in columns)}
    fields = [*COLUMNS, "market_cap"]
    if not all(mapping.values()) or set(mapping) - set(fields):
        raise UserError(f"--columns takes FIELD=HEADER, with FIELD one of {', '.join(fields)}.")
    if labels:
        table, notes = read_label_files(source, mapping, decimal)
    else:
        prices, notes = read_price_files(source, mapping, date_order, decimal)
        notes += check_prices(prices).notes
        table = collapse_duplicates(prices).frame.sort_values("date", kind="stable").reindex(columns=COLUMNS)
    write_csv(table, sys.stdout, float_format=None)
    for (check, action), cases in notes_table(notes).groupby(["check", "action"])["cases"].sum().items():
        print(f"{check}: {cases:,} (in a study: {action})", file=sys.stderr)
