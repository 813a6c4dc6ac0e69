import json
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from learnable.data.yahoo.download import Download
from learnable.data.yahoo.snapshot import Snapshot
from learnable.job import Job
from learnable.loading import load
from learnable.tasks.universe import study_classes

if TYPE_CHECKING:
    from learnable.data.yahoo.client import Yahoo


def run(job: Job) -> None:
    settings, options = job.settings, job.options
    snapshot = Snapshot(settings["snapshot"])

    def say(text: str) -> None:
        print(f"Yahoo, {job.study}: {text}", flush=True)

    # yfinance's cache is SQLite, which jobs must not share.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:

        def connect() -> "Yahoo":
            from learnable.data.yahoo.client import Yahoo

            session = load(options["session"])() if options["session"] else None
            return Yahoo(session, cache, options["pause"], options["backoff"], options["retries"], say)

        download, tickers, max_unknown = Download(snapshot, connect, say), settings["tickers"], 0
        if "classes" in settings:
            source = settings["labels"]
            labels = load(source["target"])(**source["args"]).frame if source else download.market_caps()
            tickers, max_unknown = (
                list(study_classes(labels, **settings["classes"]).of_ticker.index),
                options["max_unknown"],
            )
        download.prices(tickers if settings["with_prices"] else [], max_unknown)
    receipt = {"snapshot": settings["snapshot"], "id": snapshot.identity(), "tickers": tickers}
    Path(job.outputs["receipt"]).write_text(json.dumps(receipt))
