"""Compiling loops over boxes. For a few boxes, a call into NumPy costs more than its arithmetic."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

import numba


def compiled[Function: Callable](function: Function, **options: Any) -> Function:
    """Compile a function on its first call, and keep the code on disk for later processes.

    Pass contiguous arrays, since each new layout is compiled again. The kept code is renewed only
    when the function's own file changes: after changing a constant that another file's loops use,
    delete `__pycache__`.
    """
    options |= dict(nogil=True, error_model="numpy")
    try:
        return cast(Function, numba.njit(function, cache=True, **options))
    except RuntimeError:  # no folder can be written, as in a read-only container
        return cast(Function, numba.njit(function, **options))


def compiled_sum[Function: Callable](function: Function) -> Function:
    """As `compiled`, but free to add in any order, which lets a sum use vector instructions."""
    return compiled(function, fastmath={"reassoc", "contract"})


def compiled_tuple[Function: Callable](function: Function) -> Function:
    """As `compiled`, for a function that returns arrays in a tuple, and that only Python calls.

    If Ctrl-C comes while numba builds that tuple, it is buried under one or more `SystemError`s,
    and the outputs would be left as after a crash.
    """
    loop = compiled(function)

    @wraps(function)
    def interruptible(*args: Any) -> Any:
        try:
            return loop(*args)
        except SystemError as error:
            cause = error.__cause__
            while isinstance(cause, SystemError):
                cause = cause.__cause__
            if isinstance(cause, KeyboardInterrupt):
                raise cause from None
            raise

    return cast(Function, interruptible)
