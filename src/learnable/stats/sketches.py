"""A try's errors in a few hundred bytes. Two sketches are about as correlated as the errors themselves.

This is a count sketch: each row is given a sign and added to one bucket. The record of tries holds sketches, so
neither the signs nor the buckets may ever change.
"""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

# A prime, so that weekly or monthly dates reach every bucket.
BUCKETS = 251
_LARGEST = 127
_AS_TEXT = re.compile(r"([a-z_]+):([A-Za-z0-9_-]{335}=)")

# Of one try, by the name of the metric.
type Sketches = Mapping[str, np.ndarray]


def sketch(influence: np.ndarray, row_ids: np.ndarray) -> np.ndarray:
    """Returns a signed byte for each bucket. They are all 0 for a score with no error."""
    buckets, signs = _buckets_and_signs(row_ids.astype(np.int64).tobytes())
    sums = np.bincount(buckets, np.where(np.isnan(influence), 0, influence) * signs, BUCKETS)
    scale = np.abs(sums).max() or 1
    return np.rint(sums / scale * _LARGEST).astype(np.int8)


def directions_of(sketches: np.ndarray) -> np.ndarray:
    """Returns each row at a length of 1, so that the product of two is about the correlation of their errors."""
    lengths = np.linalg.norm(sketches.astype(np.float32), axis=1, keepdims=True)
    return sketches / np.maximum(lengths, np.float32(1e-30))


def to_text(sketches: Sketches) -> str:
    """Returns them as one cell of the record: `name:bytes` for each metric, in Base64, with spaces between."""
    return " ".join(f"{name}:{urlsafe_b64encode(values.tobytes()).decode()}" for name, values in sketches.items())


def from_text(text: str) -> Sketches:
    """Returns the sketches in a cell. One that is damaged is left out, so that its try counts as a whole one."""
    return {name: np.frombuffer(urlsafe_b64decode(data), np.int8) for name, data in _AS_TEXT.findall(text)}


@lru_cache(maxsize=64)
def _buckets_and_signs(row_bytes: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Returns those of each row. Many tries have the same ones."""
    row_ids = np.frombuffer(row_bytes, np.int64)
    return row_ids % BUCKETS, _signs(row_ids).astype(np.int8)


def _signs(row_ids: np.ndarray) -> np.ndarray:
    """Returns 1 or -1 for each, as if at random. The constants are those of the SplitMix64 generator."""
    bits = row_ids.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.where(bits >> np.uint64(63), -1, 1)
