"""What `evaluate` and `audit` give back."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from learnable.core.checks import Check
from learnable.core.tables import StudyTables
from learnable.core.variants import VARIANT, Variant
from learnable.models.fits import Fit
from learnable.report.page import render_card, render_page
from learnable.report.terminal import summary

if TYPE_CHECKING:
    from learnable.report.figures.gallery import Drawing


class Result:
    """The verdict of a study or an audit, and all that it rests on. Printed or shown, it gives a summary.

    verdict: "learnable", "below costs", "label only", "suspect", "not shown" or "in-period", for the headline.
    checks: the Checks of that variant, in order. The first that failed gave the verdict.
    findings: the verdict, the Checks and the findings, as text.
    scores: a row for each variant, as in scores.csv.
    tables: every table, by name.
    """

    def __init__(
        self,
        name: str,
        study: StudyTables,
        samples: Callable[[], pd.DataFrame],
        fits: Callable[[], dict[Variant, Fit]],
        drawings: Callable[[StudyTables], list[Drawing]],
        dpi: int,
    ) -> None:
        self._name = name
        self._study = study
        self._make_samples = samples
        self._make_fits = fits
        self._drawings = drawings
        self._dpi = dpi
        self.verdict: str = study.facts.verdict
        self.checks: list[Check] = list(study.facts.checks)
        self.findings: str = study.findings()
        self.tables: dict[str, pd.DataFrame] = {table: study.published(table) for table in study.tables}
        self.scores: pd.DataFrame = self.tables["scores"]

    @cached_property
    def samples(self) -> pd.DataFrame:
        """A row for each labelled sample, as in samples.parquet."""
        return self._make_samples()

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The test rows of every variant. For a backtest they are its `samples`: what it earned in each period."""
        fits = self._make_fits()
        if not fits:
            return self.samples
        keys = [*VARIANT, "protocol"]
        frames = [
            fit.predictions.assign(**{key: getattr(variant, key) for key in keys}) for variant, fit in fits.items()
        ]
        table = pd.concat(frames, ignore_index=True).join(self.samples[["ticker", "end"]], on="sample")
        return table[[*keys, *table.columns.drop(keys)]]

    def report(self, path: str | Path) -> Path:
        """Writes the page, figures included, as one file, and returns its path."""
        with self._drawn(self._drawings(self._study)) as plots:
            page = render_page({self._name: self._study}, [plots], record=None)
        path = Path(path).expanduser()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8")
        return path

    def __repr__(self) -> str:
        return summary({self._name: self._study})

    def _repr_html_(self) -> str:
        main = [drawing for drawing in self._drawings(self._study) if drawing.is_main]
        with self._drawn(main) as plots:
            return render_card(self._study, plots)

    @contextmanager
    def _drawn(self, drawings: list[Drawing]) -> Iterator[Path]:
        """Yields a temporary folder with these figures."""
        from learnable.report.figures.gallery import draw_all

        with tempfile.TemporaryDirectory() as folder:
            plots = Path(folder, "plots")
            draw_all(drawings, plots, self._dpi, formats=[])
            yield plots
