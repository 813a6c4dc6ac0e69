"""What is written here to spare a slow import, against the libraries that have it."""

import numpy as np
import pandas as pd
import pytest
from arch.bootstrap import StationaryBootstrap
from scipy import stats
from statsmodels.stats.diagnostic import pesaran_timmermann

from learnable.stats.dependence import Bootstrap, Days
from learnable.tasks.direction.diagnostics import pesaran_timmermann_p
from learnable.tasks.direction.exploration import jarque_bera


@pytest.mark.parametrize(("days", "block", "series"), [(61, 2, 1), (300, 50, 3), (2000, 10, 150)])
def test_the_stationary_bootstrap_is_that_of_arch(days, block, series):
    values = np.random.default_rng(1).normal(size=(series, days))
    sampler = StationaryBootstrap(block, values.T, seed=7)
    expected = np.array([drawn.sum(axis=0) for (drawn,), _ in sampler.bootstrap(201)]).T
    np.testing.assert_allclose(Days(days, Bootstrap(block, 201, 7)).resampled_sums(values), expected, atol=1e-10)


def test_the_resampled_sums_are_the_same_bits_on_one_core(monkeypatch):
    values = np.random.default_rng(1).normal(size=(150, 2000))
    days = Days(2000, Bootstrap(10, 201, 7))
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    on_several = days.resampled_sums(values)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert days.resampled_sums(values).tobytes() == on_several.tobytes()


@pytest.mark.parametrize(("up_share", "skill"), [(0.5, 0), (0.7, 0.1), (0.2, 0.3)])
def test_pesaran_timmermann_is_that_of_statsmodels(up_share, skill):
    rng = np.random.default_rng(2)
    labels = (rng.random(200) < up_share).astype(int)
    predicted = np.where(rng.random(200) < skill, labels, rng.random(200) < 0.4)
    expected = pesaran_timmermann(labels - 0.5, predicted - 0.5, alternative="larger").pvalue
    rows = pd.DataFrame({"label": labels, "predicted": predicted})
    assert pesaran_timmermann_p(rows) == pytest.approx(expected, rel=1e-9)
    assert np.isnan(pesaran_timmermann_p(rows.assign(predicted=1)))


def test_jarque_bera_is_that_of_scipy():
    values = np.random.default_rng(3).standard_t(8, 250)
    assert jarque_bera(values) == pytest.approx(tuple(stats.jarque_bera(values)), rel=1e-9)
