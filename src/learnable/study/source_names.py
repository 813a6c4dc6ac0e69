"""How a source of prices is named for people."""

from pathlib import Path

from learnable.data.yahoo.snapshot import Snapshot

_BUILT_IN = {"simulated": "a SIMULATED market", "sample": "the NASDAQ Composite (sample data)"}


def source_name(prices: object, snapshot: Snapshot | None = None) -> str:
    """Returns the source in words. A path is cut to its last two parts."""
    if not isinstance(prices, str):
        return "a frame"
    if prices == "yahoo" and snapshot:
        return f"Yahoo Finance (snapshot {snapshot.folder.name})"
    return _BUILT_IN.get(prices) or "/".join(Path(prices).parts[-2:]) or prices


def source_marks(prices: object) -> list[str]:
    """Returns the warnings that must go wherever a score on these prices does."""
    return ["SIMULATED"] if isinstance(prices, str) and prices == "simulated" else []
