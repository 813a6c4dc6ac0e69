"""What to ask a cluster for. docs/running.md has the measurements behind these lines."""

import math
from typing import NamedTuple

from learnable.config.schema import Charts, Study


class Cost(NamedTuple):
    base_mb: float
    mb_a_unit: float
    seconds_a_unit: float


# The unit is a million price rows up to `samples`. After it: for charts, a million window prices;
# for direction, one series.
_READING = {"download": Cost(400, 0, 0), "prices": Cost(300, 110, 2), "samples": Cost(300, 60, 1)}
_CHARTS = {"folds": Cost(200, 15, 1), "fit": Cost(300, 50, 15), "score": Cost(400, 60, 3)}
_HUNGRY_MODELS = {"minirocket": Cost(400, 200, 30)}
_DIRECTION = {
    "screen": Cost(300, 5, 5),
    "select": Cost(300, 5, 120),
    "fit": Cost(800, 2, 600),
    "score": Cost(400, 60, 5),
}
_OTHER = Cost(500, 5, 2)
_BYTES_A_ROW = {"parquet": 3.5, "text": 20}
_ASSUMED_SERIES = 10
HEADROOM = 1.5
MIN_MINUTES = 10


def estimate(rule: str, study: Study | None, model: str, file_sizes: dict[str, int]) -> tuple[int, int]:
    """(megabytes, minutes)"""
    cost, units = _OTHER, 0.0
    windows = 0.0
    if isinstance(study, Charts):
        shape, tickers = study.windows, 2 * study.universe.size // study.universe.groups
        windows = tickers * ((shape.history - shape.length) // shape.shift + 1) * shape.length / 1e6
    if study and rule in _READING:
        kinds = {path: "parquet" if path.endswith((".parquet", ".pq")) else "text" for path in file_sizes}
        rows = sum(size / _BYTES_A_ROW[kinds[path]] for path, size in file_sizes.items()) / 1e6
        if study.prices == "yahoo" and isinstance(study, Charts):
            rows = tickers * 0.01
        cost, units = _READING[rule], rows + (windows / 2 if rule == "samples" else 0)
    elif isinstance(study, Charts):
        cost, units = _HUNGRY_MODELS.get(model) or _CHARTS.get(rule, _OTHER), windows
    elif study:
        cost, units = _DIRECTION.get(rule, _OTHER), len(study.tickers) or max(len(file_sizes), _ASSUMED_SERIES)
    megabytes = HEADROOM * (cost.base_mb + cost.mb_a_unit * units)
    return math.ceil(megabytes), MIN_MINUTES + math.ceil(HEADROOM * cost.seconds_a_unit * units / 60)
