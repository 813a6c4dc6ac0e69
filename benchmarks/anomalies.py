"""Our verdict on each published anomaly in its paper's own years, and what it earned after them.

python benchmarks/anomalies.py PredictorLSretWide.csv.gz SignalDoc.csv F-F_Research_Data_5_Factors_2x3.csv

The first two files are those of Chen and Zimmermann's Open Source Asset Pricing, and the third is Kenneth French's.
"""

import argparse

import numpy as np
import pandas as pd

import learnable

MONTHS = 12
PAPERS = ["SampleStartYear", "SampleEndYear", "Year"]


def summary(verdicts, in_sample, later, published):
    """Returns, by verdict, the mean of the anomalies' yearly returns in percent, and how many still gained."""
    yearly = {"own years": in_sample, "later": later, "after publication": published}
    table = pd.DataFrame({name: MONTHS * returns.mean() for name, returns in yearly.items()})
    table["gained later"] = 100 * (table["later"] > 0)
    table["t over 1.96 later"] = 100 * (later.mean() / later.std() * np.sqrt(later.count()) > 1.96)
    groups = table.groupby(verdicts)
    return groups.mean().round(1).assign(anomalies=groups.size())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("returns", "papers", "factors"):
        parser.add_argument(name)
    args = parser.parse_args()
    returns = pd.read_csv(args.returns, index_col="date", parse_dates=True).rename(columns=str.lower)
    papers = (
        pd.read_csv(args.papers, index_col=False)
        .set_index("Acronym", drop=False)
        .rename(index=str.lower)
        .loc[returns.columns]
    )
    first, last, publication = (papers[name].to_numpy() for name in PAPERS)
    years = returns.index.year.to_numpy()[:, None]
    in_sample = returns.where((years >= first) & (years <= last))
    later = returns.where(years > last)
    published = returns.where(years > publication)

    def judged_alone(name):
        return learnable.audit(
            in_sample[[name]], values="returns", unit="percent", benchmark="cash", cash=0, tries=None
        )

    alone = pd.Series({name: judged_alone(name).verdict for name in in_sample})
    print(f"Against cash, each as the only try\n{summary(alone, in_sample, later, published).to_string()}")
    for title, against in {"cash": {"benchmark": "cash"}, "five factors": {"factors": args.factors}}.items():
        scores = learnable.audit(in_sample, cash=0, tries=None, **against).scores.set_index("features")
        print(f"\nAgainst {title}: {len(scores)} judged, {(scores['p_value'] < 0.05).sum()} with p under 0.05 alone")
        print(summary(scores["verdict"], in_sample, later, published).to_string())
        for verdict, names in scores.groupby("verdict").groups.items():
            print(f"{verdict}: {', '.join(papers.loc[names, 'Acronym'])}")


if __name__ == "__main__":
    main()
