import json
from pathlib import Path

import pandas as pd

from learnable.data.frames import VALUE_FIELDS, Note, notes_table, read_prices
from learnable.job import Job
from learnable.loading import load
from learnable.spreadsheet import write_csv
from learnable.tasks.calendar import keep_calendar
from learnable.tasks.charts import make_samples as make_chart_samples
from learnable.tasks.direction import make_samples as make_daily_samples
from learnable.tasks.universe import study_classes


def charts(job: Job) -> None:
    settings, prices = job.settings, read_prices(job.inputs["prices"], ["adj_close"])
    labels, label_notes = load(settings["labels"]["target"])(**settings["labels"]["args"])
    classes, class_names = study_classes(labels, **settings["classes"])
    unlabelled = set(settings["classes"]["tickers"]) - {*labels["ticker"], *(note.ticker for note in label_notes)}
    label_notes += [Note("listed ticker with no label", ticker, 1, "ticker left out") for ticker in sorted(unlabelled)]
    length, shift = settings["windows"]["length"], settings["windows"]["shift"]
    prices, off_calendar = keep_calendar(prices, classes.index, settings["windows"]["history"], settings["end"])
    samples, windows, notes = make_chart_samples(prices, classes, length, shift)
    samples.to_parquet(job.outputs["samples"], index=False)
    windows.save(Path(job.outputs["history"]))
    Path(job.outputs["history"], "class_names.json").write_text(json.dumps(class_names))
    _write_quality(job, label_notes + off_calendar + notes, classes)


def direction(job: Job) -> None:
    settings, prices = job.settings, read_prices(job.inputs["prices"], VALUE_FIELDS)
    span = {key: settings[key] for key in ("lookback", "start", "end", "splits")}
    samples, days, notes = make_daily_samples(prices.astype({"ticker": str}), **settings["label"], **span)
    samples.to_parquet(job.outputs["samples"], index=False)
    Path(job.outputs["history"]).mkdir()
    days.to_parquet(Path(job.outputs["history"], "days.parquet"))
    _write_quality(job, notes, pd.Series(dtype=int))


def _write_quality(job: Job, notes: list[Note], classes: pd.Series) -> None:
    table = pd.concat([pd.read_parquet(job.inputs["quality"]), notes_table(notes)], ignore_index=True)
    table.insert(2, "class", table["ticker"].map(classes).astype("Int64"))
    table = table.sort_values(["check", "ticker"], kind="stable")
    write_csv(table, job.outputs["quality"])
    table.to_parquet(Path(job.outputs["history"], "quality.parquet"), index=False)
