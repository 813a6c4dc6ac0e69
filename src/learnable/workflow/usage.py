"""What a job has used, for the last line of its log."""

import os
import sys


def usage() -> str:
    """Returns the CPU time of this process and its children, and their peak memory where the system tells it."""
    times = os.times()
    seconds = times.user + times.system + times.children_user + times.children_system
    try:
        import resource
    except ImportError:
        return f"{seconds:.1f} CPU seconds"
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    # macOS counts in bytes, and Linux in kilobytes.
    megabytes = peak / 2**20 if sys.platform == "darwin" else peak / 2**10
    return f"{seconds:.1f} CPU seconds, {megabytes:.0f} MB at the peak"
