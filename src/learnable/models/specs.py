"""What the stages that select and fit are told. They get nothing else, so their results depend on nothing else."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

from learnable.usercode.loading import Code

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

    from learnable.models.selectors import Training

type Kind = Literal["classifier", "regressor"]
type MakeSelector = Callable[[Training], BaseEstimator | None]
# A value for each of some parameters of a model.
type Point = dict[str, object]


class Selection(NamedTuple):
    """How one variant's features are scaled and selected."""

    # The feature sets that it joins.
    parts: list[str]
    # Those of them whose columns are the user's: from their functions, or their tables under `extra`.
    own_parts: tuple[str, ...]
    name: str
    # A built-in, or the user's class with its `params`.
    selector: MakeSelector | Code
    # None leaves the features as they are.
    scaler: str | None
    # Whether a grid will be searched, so that the tuning splits are needed too.
    tuned: bool
    seed: int
    # For a placebo: the columns that the real fit's screening kept. Nothing is then screened or tuned.
    screened: tuple[str, ...] = ()

    @property
    def own_selector(self) -> bool:
        return isinstance(self.selector, Code)


class Fitting(NamedTuple):
    """How one variant's model is tuned and fitted."""

    name: str
    # A built-in, or the user's class with its `params`.
    estimator: Callable[[int], BaseEstimator] | Code
    kind: Kind
    # Of a built-in.
    params: Point
    grid: dict[str, list[object]]
    shares_kernels: bool
    importance: bool
    seed: int

    @property
    def own(self) -> bool:
        """Whether the estimator is the user's."""
        return isinstance(self.estimator, Code)
