"""A small language for games, with exact solvers.

>>> import hissho
>>> hissho.multiply(target=1000).losing(n=range(1, 10))
{4, 5, 6}

Any name that the package lacks is looked up in `hissho.shared`: the library's games, the
built-in functions, and what `%%hissho` cells have defined.
"""

from __future__ import annotations

import os
from typing import Any

from . import _core, _display, _methods
from ._core import Form, Position, Rules, Value, __version__
from .errors import (
    Cancelled,
    Diagnostic,
    Error,
    FailedAssertion,
    Limit,
    Mistake,
    Note,
    OutOfMemory,
    Timeout,
)
from .symbols import Symbol

__all__ = [
    "Cancelled",
    "Diagnostic",
    "Error",
    "FailedAssertion",
    "Form",
    "Limit",
    "Mistake",
    "Note",
    "OutOfMemory",
    "Position",
    "Rules",
    "Symbol",
    "Timeout",
    "Value",
    "__version__",
    "from_file",
    "shared",
    "upward",
]

_methods.attach()
_display.attach()

shared = _core.Rules()


def from_file(path: str | os.PathLike[str], **limits: Any) -> Rules:
    """Runs a `.game` file in new rules, which take the limits that `Rules` does."""
    rules = Rules(**limits)
    rules.run_file(path)
    return rules


def upward(first: int) -> slice:
    """The open range `first..inf`, for `theorem`."""
    return slice(first, None)


def __getattr__(name: str) -> Any:
    return shared[name]


def load_ipython_extension(shell: Any) -> None:
    """For `%load_ext hissho`."""
    from ._notebook import register

    register(shell, shared)
