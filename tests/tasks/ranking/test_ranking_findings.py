import numpy as np
import pandas as pd
from harness import market

from learnable import audit
from learnable.tasks.ranking.findings import answer


def test_the_answer_names_the_protocol():
    same = {"features": "idea", "selector": "all", "model": "ridge", "verdict": "label only"}
    scores = pd.DataFrame({**same, "protocol": ["first", "second"]})
    assert answer(scores, 1, []) == (
        "The strongest variant, idea under second, ranks the stocks better than luck, "
        "but is not shown to earn anything."
    )


def test_what_is_new_on_two_dates_alone_gets_no_figure():
    closes = market(20, 500)[0].pivot(index="date", columns="ticker", values="close")
    scores = (closes.shift(21) / closes.shift(252) - 1).iloc[260:]
    scores.iloc[[5, 50]] = np.random.default_rng(0).normal(size=(2, 20))
    findings = audit(scores.stack().rename("idea"), closes).findings
    assert "taken out, too few dates are left to test. Of those, it is most like momentum" in findings
