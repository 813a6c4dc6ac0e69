"""The scores of two small audits are kept in stored/frozen/. A change to them must be meant."""

import pytest
from frozen import AUDITS, assert_frozen


@pytest.mark.parametrize("name", AUDITS)
def test_the_frozen_scores_hold(name):
    assert_frozen(AUDITS[name]().scores, name)
