"""The kinds of study. Each is one folder, and no code outside this one asks which it serves."""

from learnable.tasks import charts, direction, ranking

TASKS = {"charts": charts.TASK, "direction": direction.TASK, "ranking": ranking.TASK}
