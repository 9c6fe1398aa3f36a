"""Prints the table of the Python package and the language server as Markdown.

Run it with a Python that has the release wheel, after `cargo build --release`.
"""

import json
import subprocess
import time
import timeit
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import hissho
import numpy
from search import ROOT

PROGRAM = str(ROOT / "target/release/hissho")
POINTS = 10**7
EDITS = 10_000
GAME = """game heap_{0}(most = 3) {{
  state n = {0}
  fn fits(k) = k <= n
  move take(k in 1..most) if fits(k) {{
    n -= k
  }}
  terminal n == 0 => previous wins
}}
losing(heap_{0}, n = 0..100)

"""


def best(*works: Callable[[], object], calls: int = 1) -> list[float]:
    """The seconds of one call of each. They take turns."""
    rounds = [[timeit.timeit(it, number=calls) for it in works] for _ in range(7)]
    return [min(times) / calls for times in zip(*rounds, strict=True)]


def sweep() -> str:
    def in_python() -> None:
        values = hissho.Rules(threads=1).subtraction.grundy(n=range(POINTS))
        assert isinstance(values, numpy.ndarray) and values[-1] == 0

    query = f"len(grundy(subtraction, n = 0..{POINTS - 1}))"
    command = [PROGRAM, "eval", query, "--threads", "1"]
    own, other = best(
        in_python, lambda: subprocess.run(command, check=True, capture_output=True)
    )
    times = f"{own * 1e3:.1f} ms | {other * 1e3:.1f} ms | {own / other:.2f}"
    return f"| 10^7 Grundy values into NumPy, against the command | {times} |"


def repeat(name: str, ask: Callable[[Any], object]) -> str:
    position = hissho.connect_four(4, 4)
    cached = lru_cache(maxsize=128)(lambda n: n)
    own, other = best(lambda: ask(position), lambda: cached(1), calls=100_000)
    times = f"{own * 1e9:.0f} ns | {other * 1e9:.0f} ns | {own / other:.1f}"
    return f"| {name}, against a hit of `lru_cache` | {times} |"


class Server:
    def __init__(self) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([PROGRAM, "lsp"], stdin=pipe, stdout=pipe)
        self.send({"id": 1, "method": "initialize", "params": {"capabilities": {}}})
        self.receive()
        self.send({"method": "initialized", "params": {}})

    def send(self, message: dict[str, Any]) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        length = int(self.process.stdout.readline().split()[1])
        self.process.stdout.readline()
        return json.loads(self.process.stdout.read(length))

    def edit(self, text: str) -> int:
        """Gives the number of mistakes."""
        document = {"uri": "file:///a.game"}
        change = {"textDocument": document, "contentChanges": [{"text": text}]}
        self.send({"method": "textDocument/didChange", "params": change})
        found = self.receive()["params"]["diagnostics"]
        return sum(it["severity"] == 1 for it in found)

    def megabytes(self) -> float:
        pages = Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]
        return int(pages) / 256


def editing() -> list[str]:
    server = Server()
    text = "".join(GAME.format(number) for number in range(100))
    rows = []
    for name, edited, mistakes in [
        ("no mistake", text, 0),
        ("an unknown name", text.replace("n = 50", "n = m"), 1),
        ("three slips of syntax", text.replace("k <= n", "k <= )", 3), 3),
    ]:
        times = []
        for number in range(20):
            start = time.monotonic()
            assert server.edit(f"{edited}# {number}") == mistakes
            times.append(time.monotonic() - start)
        median = sorted(times)[10] * 1e3
        rows.append(f"| an edit of 1,000 lines with {name} | {median:.1f} ms | | |")
    sizes = []
    for number in range(1_000 + EDITS):
        server.edit(
            GAME.format(number) + f"let a{number} = [s{number}, form({number})]"
        )
        sizes.append(server.megabytes())
    server.process.kill()
    growth = (
        f"{sizes[-1]:.1f} MB | {sizes[1_000]:.1f} MB | {sizes[-1] / sizes[1_000]:.2f}"
    )
    return [*rows, f"| the server after 10,000 more edits, against before | {growth} |"]


if __name__ == "__main__":
    print("| work | Hissho | baseline | ratio |\n|---|--:|--:|--:|")
    print(sweep())
    print(repeat("a solved position again", lambda position: position.outcome()))
    print(repeat("an equal one, made anew", lambda position: position().outcome()))
    print(*editing(), sep="\n")
