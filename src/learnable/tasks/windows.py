"""What a charts feature may see."""

from pathlib import Path
from typing import NamedTuple

import numpy as np


class Windows(NamedTuple):
    prices: np.ndarray  # (samples, length) adjusted closes
    period: np.ndarray  # (samples,) the window's position in the calendar
    market: np.ndarray  # (periods, series, length - 1): see market.py

    def save(self, folder: Path) -> None:
        folder.mkdir()
        for name, values in self._asdict().items():
            np.save(folder / name, values)

    @classmethod
    def open(cls, folder: str) -> "Windows":
        return cls(*(np.load(Path(folder, f"{name}.npy"), mmap_mode="r") for name in cls._fields))

    def log_returns(self) -> np.ndarray:
        return np.diff(np.log(self.prices), axis=1)
