from learnable.forecast.finished import FinishedStudy
from learnable.loading import load
from learnable.report.terminal import layout, printable
from learnable.stats.inference import LEARNABLE
from learnable.wording import percent


def predict(study: str, source: str | None) -> None:
    finished = FinishedStudy(study)
    prices = finished.latest_prices(source)
    table = load(f"learnable.forecast.{finished.study.task}:forecast")(finished, prices)
    table = table.assign(
        as_of=table["as_of"].dt.strftime("%Y-%m-%d"),
        score=table["score"].map("{:.4f}".format),
        tested=table["tested"].map(percent),
    )
    lines = [layout(table), f"`tested` is the variant's balanced accuracy under {finished.facts['protocol']}."]
    if left_out := prices["ticker"].nunique() - len(table):
        lines.append(f"Tickers left out, for want of a model or of a full latest window: {left_out:,}.")
    if not (table["verdict"] == LEARNABLE).all():
        lines.append("Where the verdict is not `learnable`, nothing shows that the prediction beats a coin toss.")
    if finished.source_changed:
        lines.append(
            "The prices have changed since the run. The model and verdict are still those of the run's prices."
        )
    if finished.facts["simulated"]:
        lines.append("The model was trained on SIMULATED data.")
    print(printable("\n".join(lines)))
