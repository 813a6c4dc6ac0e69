"""`learnable predict`."""

from learnable.core.checks import LEARNABLE
from learnable.report.terminal import layout, printable
from learnable.workflow.finished import FinishedStudy


def predict(study: str, source: str | None) -> None:
    """Prints what a finished study's chosen variant predicts from the latest prices."""
    finished = FinishedStudy(study)
    facts = finished.study.facts
    prices = finished.latest_prices(source)
    table = finished.recipes.task.forecast(finished, prices)
    table["as_of"] = table["as_of"].dt.strftime("%Y-%m-%d")
    table["score"] = table["score"].map("{:.4f}".format)
    lines = [layout(table), f"`tested` is the variant's {facts.metric.title} under {facts.protocol}."]
    if left_out := prices["ticker"].nunique() - len(table):
        lines.append(f"Tickers left out, for want of a model or of enough recent prices: {left_out:,}.")
    if not (table["verdict"] == LEARNABLE).all():
        lines.append("Where the verdict is not `learnable`, nothing shows that the prediction is worth acting on.")
    if finished.source_changed and not source:
        lines.append("The prices have changed since the run. The model and verdict are still those of the run's.")
    lines += [f"The model was trained on {mark} data." for mark in facts.marks]
    print(printable("\n".join(lines)))
