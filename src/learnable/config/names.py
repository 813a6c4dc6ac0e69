"""Checks the names that the `timezone` and `encoding` settings take."""

import codecs
from zoneinfo import ZoneInfo


def known_timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except KeyError, ValueError, OSError:
        raise ValueError(f"'{name}' is not a time zone. Use a name such as Asia/Tokyo or UTC") from None
    return name


def known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError, ValueError:
        raise ValueError(f"'{name}' is not an encoding. Use a name such as gbk, shift_jis or cp1251") from None
    return codecs.lookup(name).name
