"""Turns whatever an estimator raises into a message."""

from collections.abc import Iterator
from contextlib import contextmanager

from learnable.core.errors import UserError
from learnable.usercode.loading import users_fault

# Libraries have exceptions of their own, and a user's code may call `sys.exit`.
FAILURES = (Exception, SystemExit)


def described(error: BaseException) -> str:
    """Returns the error's type and text, and the last line of the user's that ran, as a sentence."""
    # XGBoost adds the stack of its C++ code.
    text = users_fault(error).partition("Stack trace")[0]
    return text.strip().removesuffix(".") + "."


@contextmanager
def explained(setting: str, problem: str = "the fit failed") -> Iterator[None]:
    """Raises any failure as a UserError that names the setting."""
    try:
        yield
    except UserError:
        raise
    except FAILURES as error:
        raise UserError(f"{problem} with {described(error)}", "Check its parameters.", setting=setting) from error
