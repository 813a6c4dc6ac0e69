"""Where each rule writes. `work/` holds what only later jobs read."""

_VARIANT = "{features}/{selector}/{model}/{protocol}"


def _in_study(**paths: str) -> dict[str, str]:
    return {name: "results/{study}/" + path for name, path in paths.items()}


OUTPUTS = {
    "download": _in_study(receipt="snapshot.json"),
    "prices": _in_study(prices="prices.parquet", quality="work/price_quality.parquet"),
    "samples": _in_study(samples="samples.parquet", history="work/history", quality="data_quality.csv"),
    "folds": _in_study(folds="folds/{protocol}.parquet"),
    "screen": _in_study(screened="work/screened/{features}/{protocol}"),
    "select": _in_study(prepared="work/selected/{features}/{selector}/{protocol}.pickle"),
    "fit": _in_study(predictions=f"predictions/{_VARIANT}.parquet", details=f"work/fits/{_VARIANT}.json"),
    "score": _in_study(
        scores="scores.csv",
        sweep="sweep.csv",
        comparisons="comparisons.csv",
        baselines="baselines.csv",
        timings="timings.csv",
        findings="findings.txt",
        tables="tables",
        typed_tables="work/tables",
    ),
    "plot": _in_study(plots="plots"),
    "report": {
        "page": "results/report.html",
        "summary": "results/summary.txt",
        "record": "results/run.json",
        "config": "results/config.resolved.yaml",
    },
}

LOGS = _in_study(
    download="logs/download.log",
    prices="logs/prices.log",
    samples="logs/samples.log",
    folds="logs/folds/{protocol}.log",
    screen="logs/screen/{features}/{protocol}.log",
    select="logs/select/{features}/{selector}/{protocol}.log",
    fit=f"logs/fit/{_VARIANT}.log",
    score="logs/score.log",
    plot="logs/plot.log",
) | {"report": "results/report.log"}
