"""The tasks that an audit can be judged as."""

from learnable.tasks.auditor import Auditor
from learnable.tasks.direction.auditor import DirectionAuditor
from learnable.tasks.ranking.auditor import RankingAuditor

# With this many tickers on a usual date, they are ranked.
MANY_TICKERS = 10

_AUDITORS: dict[str, Auditor] = {"ranking": RankingAuditor(), "direction": DirectionAuditor()}


def auditor_for(task: str | None, tickers_a_date: int, has_members: bool) -> Auditor:
    """Returns the auditor of the task that was asked for, or else the one that suits the scores."""
    if task is None:
        task = "ranking" if tickers_a_date >= MANY_TICKERS or has_members else "direction"
    return _AUDITORS[task]
