"""The tasks that a config can name."""

from learnable.tasks.charts.task import ChartsTask
from learnable.tasks.direction.task import DirectionTask
from learnable.tasks.ranking.task import RankingTask
from learnable.tasks.task import AnyTask

TASKS: dict[str, type[AnyTask]] = {"charts": ChartsTask, "direction": DirectionTask, "ranking": RankingTask}
