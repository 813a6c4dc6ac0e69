"""The peer for the direction study: GridSearchCV over each pipeline, as a notebook would.

python benchmarks/notebook_direction.py SPY.csv
"""

import json
import sys
from functools import partial

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import RFECV, SelectKBest, mutual_info_classif
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, LinearSVC

from learnable.features.technical import technical
from learnable.models.screening import screen

bars = pd.read_csv(sys.argv[1], index_col="Date", parse_dates=True, float_precision="round_trip")
bars.columns = bars.columns.str.lower().str.replace(" ", "_")
features = technical(bars, [0, 1, 2, 3, 4], [5, 21, 63], 21)
labels = (np.log(bars["adj_close"]).diff().shift(-1) > 0.125 * features["sigma"]).astype(int)
features, labels = (table.loc["2014-10-01":"2022-09-30"] for table in (features, labels))
train, test = slice(None, -606), slice(-605, None)
features = features[screen(features[train], 0.05, 5).kept]
binary = features.isin([0, 1]).all().to_numpy()

selectors = {
    "all": "passthrough",
    "kbest_9": SelectKBest(partial(mutual_info_classif, discrete_features=np.sort(binary), random_state=0), k=9),
    "pca_4": PCA(4),
    "rfecv": RFECV(LinearSVC(class_weight="balanced", random_state=0), cv=TimeSeriesSplit(5, gap=1), scoring="roc_auc"),
}
costs = [0.01, 0.1, 1, 10, 100]
models = {
    "linear_svm": (LinearSVC, {"m__C": costs, "m__penalty": ["l1", "l2"]}),
    "rbf_svm": (SVC, {"m__C": costs, "m__gamma": [0.001, 0.01, 0.1, 1]}),
}
rows = []
for selector_name, selector in selectors.items():
    for model_name, (model, grid) in models.items():
        scaler = ColumnTransformer([("numeric", StandardScaler(), ~binary), ("binary", MinMaxScaler(), binary)])
        pipeline = Pipeline(
            [("scale", scaler), ("select", selector), ("m", model(class_weight="balanced", random_state=0))]
        )
        search = GridSearchCV(pipeline, grid, scoring="roc_auc", cv=TimeSeriesSplit(20, gap=1), n_jobs=2)
        search.fit(features[train].to_numpy(), labels[train])
        rows.append(
            {
                "selector": selector_name,
                "model": model_name,
                "params": json.dumps({name[3:]: value for name, value in search.best_params_.items()}, sort_keys=True),
                "cv_auc": search.best_score_,
                "auc": roc_auc_score(labels[test], search.decision_function(features[test].to_numpy())),
                "accuracy": accuracy_score(labels[test], search.predict(features[test].to_numpy())),
            }
        )
print(pd.DataFrame(rows).to_csv(index=False))
