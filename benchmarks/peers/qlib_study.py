"""qlib's side of benchmarks/ranking.py. It runs in qlib's own environment, in the folder that holds the store."""

import sys

import pandas as pd
import qlib
from qlib.contrib.data.loader import Alpha158DL
from qlib.data import D

START, FIRST_TEST_YEAR, LABEL = "2006-01-05", 2012, "Ref($close, -6) / Ref($close, -1) - 1"
# Those of qlib's examples/benchmarks/LightGBM/workflow_config_lightgbm_Alpha158.yaml, on two threads.
PARAMETERS = {
    "objective": "mse",
    "colsample_bytree": 0.8879,
    "learning_rate": 0.2,
    "subsample": 0.8789,
    "lambda_l1": 205.6999,
    "lambda_l2": 580.9768,
    "max_depth": 8,
    "num_leaves": 210,
    "num_threads": 2,
    "verbosity": -1,
}


def features(market, start, every, **more):
    """Alpha158 without VWAP0, and without the copies that qlib's handler would make. qlib computes every day."""
    config = {"kbar": {}, "price": {"windows": [0], "feature": ["OPEN", "HIGH", "LOW"]}, "rolling": {}}
    fields, names = Alpha158DL.get_feature_config(config)
    table = D.features(D.instruments(market), [*fields, *more.values()], start)
    table.columns = [*names, *more]
    return table[table.index.get_level_values("datetime").isin(D.calendar(start)[::every])]


def study(every):
    """As qlib's LGBModel trains, less its logging to MLflow. The year before each test year stops the boosting."""
    import lightgbm

    table = features("members", START, every, label=LABEL).dropna(subset="label")
    label, dates = table.pop("label"), table.index.get_level_values("datetime")
    by_date = label.groupby("datetime")
    target, scores = (label - by_date.transform("mean")) / by_date.transform("std"), []
    # A label ends six trading days on.
    years, end_years = dates.year, (dates + pd.Timedelta(days=11)).year
    for year in range(FIRST_TEST_YEAR, years.max() + 1):
        train, valid = (
            lightgbm.Dataset(table[rows].to_numpy(), target[rows].to_numpy())
            for rows in (end_years < year - 1, (years == year - 1) & (end_years < year))
        )
        stop = lightgbm.early_stopping(50, verbose=False)
        model = lightgbm.train(PARAMETERS, train, 1000, valid_sets=[valid], callbacks=[stop])
        scores.append(pd.Series(model.predict(table[years == year].to_numpy()), table.index[years == year]))
    ranks = pd.DataFrame({"score": pd.concat(scores), "label": label}).dropna().groupby("datetime").rank()
    rank_ic = ranks.groupby("datetime").corr().xs("score", level=1)["label"].mean()
    print(f"{len(table):,} labelled samples, rank IC {rank_ic:.4f}")


if __name__ == "__main__":
    step, every = sys.argv[1], int(sys.argv[2])
    qlib.init(provider_uri="store", region="us", kernels=2)
    if step == "study":
        study(every)
    elif step == "features":
        print(f"{len(features('members', START, every)):,} rows")
    else:
        features("all", None, every).to_parquet("qlib.parquet")
