"""Names the columns of a table that were given no role, so that none is dropped in silence."""

from collections.abc import Collection, Sequence

import pyarrow as pa

from learnable.data.files.date_columns import first_texts
from learnable.data.files.vocabulary import ROW_NUMBERS


def unread_headers(header: Sequence[str], body: pa.Table, read: Collection[int | None]) -> list[str]:
    """Returns the headers of the columns that are not `read`. One with no header goes by its place."""
    names = []
    for n, name in enumerate(header):
        if n in read or is_row_number(header, body, n):
            continue
        if name or first_texts(body[n]):
            names.append(name or f"number {n + 1}, with no header")
    return list(dict.fromkeys(names))


def is_row_number(header: Sequence[str], body: pa.Table, n: int) -> bool:
    """Returns whether the column is the index that pandas saves with a frame: unnamed, and no number twice."""
    if n > 0 or not ROW_NUMBERS.fullmatch(header[n]):
        return False
    texts = first_texts(body[n])
    return all(text.isdecimal() for text in texts) and len(set(texts)) > len(texts) / 2
