"""What the stage that computes a feature set is told."""

from typing import NamedTuple

from learnable.usercode.loading import Code


class FeatureSet(NamedTuple):
    name: str
    function: Code
    # The task's way to call the function on its history.
    compute: Code
    own: bool = False
    reads: tuple[str, ...] = ()
    panel: bool = False
