# ruff: noqa: F821
import pandas as pd

scores = pd.read_csv(snakemake.input[0])
scores[["features", "model", "balanced_accuracy", "verdict"]].to_string(snakemake.output[0], index=False)
