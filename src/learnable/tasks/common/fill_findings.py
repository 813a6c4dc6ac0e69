"""What the findings say of prices that could not be had."""

# A smaller share of the prices is not worth a mention.
_FEW = 0.01


def blocked_finding(share: float) -> str:
    """Returns how many of the tested closes could not be traded at, if they are more than a few."""
    if not share >= _FEW:
        return ""
    return (
        f"{share:.0%} of the closes only repeat the last or are locked at a limit, so an order for one waits for the "
        "next price."
    )


def copied_finding(share: float) -> str:
    """Returns on how many of the test days the open was not trusted, if they are more than a few."""
    if not share >= _FEW:
        return ""
    return f"On {share:.0%} of the test days the opens tend to copy the last close, so orders fill at the next close."
