"""The command that starts a new Yahoo snapshot."""

from learnable.core.errors import UserError, listing
from learnable.data.yahoo.snapshot import ROOT, Snapshot


def refresh(study: str) -> None:
    """Starts an empty snapshot, which the study's next run fills."""
    known = sorted(folder.name for folder in ROOT.glob("*"))
    if study not in known:
        raise UserError(f"{ROOT}/ has no study '{study}'. It has: {listing(known) or 'none'}.")
    folder = Snapshot.start_new(study).folder
    print(f"The next run downloads into {folder}, unless `snapshot:` pins another. Earlier snapshots are kept.")
