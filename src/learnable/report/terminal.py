"""The summary that ends a run."""

import re
import textwrap

import pandas as pd
from tabulate import tabulate

from learnable.tables import StudyTables, rows_where
from learnable.wording import describe_data, variant_names

WIDTH = 100
MAX_ROWS = 24


def summary(studies: dict[str, StudyTables]) -> str:
    """Every study's table, then every study's findings, then where the rest is."""
    blocks = []
    for name, study in studies.items():
        table = _chart_table(study) if study.facts["task"] == "charts" else _direction_table(study)
        blocks.append(f"{name}: {describe_data(study.facts)}\n{_quality(study)}\n\n{table}")
    for name, (facts, _) in studies.items():
        bullets = [
            textwrap.fill(finding, WIDTH, initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False)
            for finding in facts["findings"]
        ]
        mark = " (SIMULATED data)" if facts["simulated"] else ""
        blocks.append("\n".join([f"{name}: {facts['verdict'].upper()}{mark}", *bullets]))
    blocks.append("Results: " + ", ".join(["results/report.html", *(f"results/{name}/" for name in studies)]))
    return printable("\n\n".join(blocks)) + "\n"


def printable(text: str) -> str:
    """A name from a user's file must not steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text)


def _quality(study: StudyTables) -> str:
    notes = []
    for (check, action), rows in study.tables["quality"].groupby(["check", "action"]):
        by_class = [f"{row['cases']:,} in class {row['class']}" for _, row in rows.dropna().iterrows()]
        notes.append(f"  {check}: {rows['cases'].sum():,} ({'; '.join([action, *by_class])})")
    return "\n".join(notes) or "  The data checks found nothing."


def _chart_table(study: StudyTables) -> str:
    scores = study.tables["scores"]
    cells = _percent(scores["balanced_accuracy"]) + scores["verdict"].map({"learnable": " *"}).fillna("")
    wide = scores.assign(variant=variant_names(scores), cell=cells).pivot_table(
        "cell", "variant", "protocol", aggfunc="first", sort=False
    )
    return layout(wide.reset_index()) + "\nBalanced accuracy in percent; * is learnable."


def _direction_table(study: StudyTables) -> str:
    scores = rows_where(study.tables["scores"], protocol=study.facts["protocol"])
    scores = scores.assign(variant=variant_names(scores) + scores["best"].map({True: " *", False: ""}))
    if len(scores) > MAX_ROWS:
        scores = scores[scores["best"]]
    table = pd.DataFrame(
        {
            **({"ticker": scores["ticker"]} if study.facts["tickers"] > 1 else {}),
            "variant": scores["variant"],
            "CV AUC": scores["cv_auc"].map("{:.3f}".format),
            "test AUC": scores["auc"].map("{:.3f}".format),
            "accuracy": _percent(scores["accuracy"]),
            "balanced": _percent(scores["balanced_accuracy"]),
            "says up": _percent(scores["positive_share"]),
            "verdict": scores["verdict"],
        }
    )
    return layout(table) + f"\nUnder {study.facts['protocol']}, in percent; * has the best CV score."


def _percent(values: pd.Series) -> pd.Series:
    return values.map(lambda value: "n/a" if pd.isna(value) else f"{100 * value:.1f}")


def layout(table: pd.DataFrame) -> str:
    return tabulate(table, headers="keys", showindex=False, disable_numparse=True)
