"""Numba loops that cost nothing until they are called. Importing Numba is slow."""

from collections.abc import Callable
from functools import cache, wraps


def compiled[**Arguments, Result](loop: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a loop that Python calls. One that other loops call needs Numba's own ``njit``."""

    @cache
    def built() -> Callable[Arguments, Result]:
        from numba import njit

        return njit(loop, nogil=True, cache=True)

    @wraps(loop)
    def call(*given: Arguments.args, **named: Arguments.kwargs) -> Result:
        return built()(*given, **named)

    return call
