"""Can this be learned from price history, and is the score real?

evaluate: runs a study of features, signals or models on prices.
audit: judges predictions that were made elsewhere.
Result: what both return.
UserError: what both raise for bad data or settings.
"""

from typing import TYPE_CHECKING

from learnable.core.errors import UserError

if TYPE_CHECKING:
    from learnable.auditing.auditing import audit
    from learnable.study.evaluating import evaluate
    from learnable.study.result import Result

__all__ = ["Result", "UserError", "audit", "evaluate"]


def __getattr__(name: str) -> object:
    """Imports on first use, since pandas and scikit-learn take over a second, and each job imports this file."""
    match name:
        case "audit":
            from learnable.auditing.auditing import audit

            return audit
        case "evaluate":
            from learnable.study.evaluating import evaluate

            return evaluate
        case "Result":
            from learnable.study.result import Result

            return Result
    raise AttributeError(f"module 'learnable' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
