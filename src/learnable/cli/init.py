from pathlib import Path

from learnable.errors import UserError

CONFIG = """\
# Only what differs from the defaults goes here. Run it with `learnable run -j8`.
run: [market_cap, direction]

studies:
  market_cap:                # Does a chart tell a large company from a small one?
    prices: simulated        # SIMULATED; or yahoo, or your own file, folder or glob
    labels: simulated        # or yahoo, or a file of tickers and market caps
    # sweep: {terms: []}     # an empty list switches a part off; without the sweep a run is much shorter

  direction:                 # Does price history tell whether the next day will be up?
    prices: sample           # the NASDAQ Composite, 2011 to 2018; or yahoo, or your own file
    # tickers: [SPY]
    # start: 2014-10-01
    # end: 2022-09-30
"""


def init(folder: str) -> None:
    path = Path(folder, "config.yaml")
    if path.exists():
        raise UserError(f"{path} already exists, and is left as it is.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(CONFIG)
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from None
    print(f"Wrote {path}. Edit it, then run `learnable run -j8` in that folder.")
