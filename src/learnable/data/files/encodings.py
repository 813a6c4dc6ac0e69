"""Turns a file's bytes into text."""

from charset_normalizer import from_bytes

from learnable.core.errors import Option, UserError

WESTERN = "cp1252"
ADVICE = (
    "Set ",
    Option("encoding", "gbk"),
    " (Chinese), ",
    Option("encoding", "shift_jis"),
    " (Japanese), ",
    Option("encoding", "cp949"),
    " (Korean) or the one that it has, or save it as UTF-8.",
)


def decode(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """Returns the text in UTF-8, and the encoding that it had. One study's files may mix Unicode and `encoding`."""
    others = [encoding] if encoding else [WESTERN, "utf_16_le", "utf_16_be"]
    allowed = ["utf_8", "utf_16", *others]
    matches = from_bytes(data, steps=1, chunk_size=64, threshold=99, cp_isolation=allowed, preemptive_behaviour=False)
    # Valid UTF-8 is nothing else, though its minus signs may be rated odder than their garbling.
    match = max(matches, key=lambda match: match.encoding == "utf_8" and match.multi_byte_usage > 0, default=None)
    if match is None:
        tried = encoding or "Windows-1252"
        raise UserError(f"its encoding is not UTF-8, UTF-16 or {tried}, or it is not a text file.", *ADVICE)
    return str(match).lstrip("\ufeff").encode(), match.encoding
