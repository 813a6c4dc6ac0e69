"""What a study run from Python gives back."""

import tempfile
from functools import cached_property
from pathlib import Path

import pandas as pd

from learnable.config.study import Variant
from learnable.models.fits import Fit
from learnable.report.page import render_card, render_page
from learnable.report.terminal import summary
from learnable.study.recipes import Recipes
from learnable.tables import StudyTables


class Result:
    def __init__(self, recipes: Recipes, samples: pd.DataFrame, fits: dict[Variant, Fit], study: StudyTables) -> None:
        self._name, self._dpi, self._fits, self._study = recipes.name, recipes.settings.plots.dpi, fits, study
        self.samples = samples
        self.verdict = study.facts.conclusion.verdict
        self.findings = study.findings()
        self.tables = {name: study.published(name) for name in study.tables}
        self.scores = self.tables["scores"]

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The test rows of every variant."""
        keys = Variant._fields[:-1]
        frames = (fit.predictions.assign(**dict(zip(keys, key, strict=False))) for key, fit in self._fits.items())
        table = pd.concat(frames, ignore_index=True).join(self.samples[["ticker", "end"]], on="sample")
        return table[[*keys, *table.columns.drop(list(keys))]]

    def report(self, path: str | Path) -> Path:
        """Writes the page, figures included, as one file."""
        from learnable.report.figures.gallery import draw_all

        with tempfile.TemporaryDirectory() as folder:
            draw_all(self._study, Path(folder, "plots"), self._dpi, [])
            page = render_page({self._name: self._study}, [Path(folder, "plots")], None)
        path = Path(path).expanduser()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8")
        return path

    def __repr__(self) -> str:
        return summary({self._name: self._study})

    def _repr_html_(self) -> str:
        return render_card(self._study)
