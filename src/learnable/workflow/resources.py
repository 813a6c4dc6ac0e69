"""What to ask a cluster for. docs/running.md has the measurements behind these lines."""

import math
from pathlib import Path

from learnable.data.files.formats import COMPRESSED, FEATHER, PARQUET, ZIP
from learnable.study.recipes import Recipes
from learnable.tasks.task import Cost

# By millions of price rows. The later rules' costs are the task's.
_READING = {"download": Cost(400, 0, 0), "prices": Cost(300, 130, 3), "samples": Cost(300, 60, 1)}
_OTHER = Cost(500, 5, 2)
_PACKED_BYTES_A_ROW = 3.5
_TEXT_BYTES_A_ROW = 20
_MILLION_ROWS_OF_A_LARGE_DOWNLOAD = 20
HEADROOM = 1.5
MIN_MINUTES = 10


def estimate(rule: str, model: str, recipes: Recipes | None, files: list[Path]) -> tuple[int, int]:
    """Returns the megabytes and the minutes of one job."""
    cost = _OTHER
    units = 0.0
    if recipes and rule in _READING:
        cost = _READING[rule]
        for file in files:
            is_packed = file.suffix.lower() in (*PARQUET, *FEATHER, *COMPRESSED, ZIP)
            units += file.stat().st_size / (_PACKED_BYTES_A_ROW if is_packed else _TEXT_BYTES_A_ROW) / 1e6
        if recipes.snapshot:
            units += len(recipes.study.tickers) * 0.01 or _MILLION_ROWS_OF_A_LARGE_DOWNLOAD
        if rule == "samples":
            units += recipes.study.size(len(files)) / 2
    elif recipes:
        costs = recipes.task.costs
        cost = costs.get(model) or costs.get(rule, _OTHER)
        units = recipes.study.size(len(files))
    megabytes = HEADROOM * (cost.base_mb + cost.mb_a_unit * units)
    return math.ceil(megabytes), MIN_MINUTES + math.ceil(HEADROOM * cost.seconds_a_unit * units / 60)
