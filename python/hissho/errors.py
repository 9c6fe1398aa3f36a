"""What Hissho raises, and what it warns of."""

from __future__ import annotations

import warnings
from dataclasses import dataclass


@dataclass(frozen=True)
class Diagnostic:
    message: str
    place: tuple[str, int, int] | None
    """The file, the line and the column, both from 1."""
    notes: list[str]
    hint: str | None
    text: str
    """As the command prints it."""


class Error(Exception):
    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic

    def __str__(self) -> str:
        return self.diagnostic.text.strip()

    def _render_traceback_(self) -> list[str]:
        """In a notebook, the diagnostic says where it is."""
        return self.diagnostic.text.splitlines()


class Mistake(Error):
    """In the rules or in a question."""


class FailedAssertion(Error, AssertionError):
    """Of a script's `assert`."""


class Limit(Error):
    """The work is past a limit. The rules can still be used."""


class OutOfMemory(Limit, MemoryError):
    """Past their `memory`."""


class Timeout(Limit):
    """Past their `timeout`."""


class Cancelled(Error):
    """By `Rules.cancel`."""


class Note(UserWarning):
    """Something to know, such as that an answer rests on an `assume`."""


def warn(diagnostic: Diagnostic) -> None:
    warnings.warn(diagnostic.text.strip(), Note, stacklevel=2)
