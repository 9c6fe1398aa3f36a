"""The `%%hissho` cell magic, and a line of progress during long work."""

from __future__ import annotations

import keyword
import sys
import threading
from collections.abc import Callable
from typing import Any

import IPython.display

from ._core import Rules
from .errors import Error

SECONDS_BETWEEN_REPORTS = 1.0

# IPython gives it no types.
display: Callable[..., Any] = IPython.display.display


class Progress:
    """While a cell runs, says how far the solvers have come. It leaves nothing behind."""

    def __init__(self, shell: Any, rules: Rules) -> None:
        self.shell = shell
        self.rules = rules
        self.is_done = threading.Event()
        self.thread: threading.Thread | None = None

    def start(self, *_: object) -> None:
        held = [it for it in self.shell.user_ns.values() if isinstance(it, Rules)]
        watched = {rules: rules.progress()[0] for rules in [self.rules, *held]}
        self.is_done.clear()
        self.thread = threading.Thread(target=self.report, args=[watched], daemon=True)
        self.thread.start()

    def stop(self, *_: object) -> None:
        self.is_done.set()
        if self.thread:
            self.thread.join()

    def report(self, watched: dict[Rules, int]) -> None:
        line = None
        while not self.is_done.wait(SECONDS_BETWEEN_REPORTS):
            for rules, before in watched.items():
                positions, held, stage = rules.progress()
                if positions > before or stage:
                    words = f"{positions - before:,} positions, {held >> 20:,} MB"
                    shown = {"text/plain": f"{stage}: {words}" if stage else words}
                    line = line or display(shown, raw=True, display_id=True)
                    line.update(shown, raw=True)
        if line:
            line.update({"text/plain": ""}, raw=True)


def register(shell: Any, rules: Rules) -> None:
    exported: dict[str, Any] = {}

    def export(name: str) -> None:
        """A name that Python has since taken for itself stays Python's."""
        is_free = shell.user_ns.get(name) is exported.get(name)
        if is_free and not keyword.iskeyword(name):
            try:
                shell.user_ns[name] = exported[name] = rules[name]
            except Error as error:
                print(f"`{name}` has no value in Python: {error}", file=sys.stderr)

    def hissho(_line: str, cell: str) -> None:
        """Runs the cell in Hissho. What it defines becomes a variable of Python too."""
        try:
            rules.run(cell, display)
        finally:
            for name in rules.names():
                export(name)

    shell.register_magic_function(hissho, "cell")
    progress = Progress(shell, rules)
    shell.events.register("pre_run_cell", progress.start)
    shell.events.register("post_run_cell", progress.stop)
