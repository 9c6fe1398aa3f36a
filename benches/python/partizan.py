"""Prints the table of canonical forms as Markdown: Hissho beside `cgt`.

Run it with a Python that has `cgt-py` and `anywidget`, after `cargo build --release`.
Any difference between the two is an error. The peer's start is not counted.
"""

import random
import subprocess
import sys
import time

from search import ROOT, timed

HISSHO = [str(ROOT / "target/release/hissho"), "run", "-", "--stats", "--threads", "1"]
ROUNDS = 3
LIBRARY = "use amazons; use domineering\n"


def peer(game: str, positions: list[str]) -> tuple[float, list[str]]:
    command = [sys.executable, str(ROOT / "benches/python/peer_cgt.py"), game]
    start = time.monotonic()
    ran = subprocess.run(
        [*command, *positions], capture_output=True, text=True, check=True
    )
    return time.monotonic() - start, ran.stdout.splitlines()


def ours(game: str, position: str, board: str | None) -> str:
    if game == "Amazons":
        return f"amazons('{position.upper().replace('|', '/')}')"
    rows = position.split("|")
    free = f"where(grid('{'/'.join(rows).replace('#', '1')}'), empty)"
    size = board or f"{len(rows)}, {len(rows[0])}"
    return f"domineering_in_parts({size}, free = set({free}))"


def row(name: str, game: str, positions: list[str], board: str | None = None) -> str:
    start, _ = peer(game, [])
    own = other = float("inf")
    for _ in range(ROUNDS):
        theirs, forms = peer(game, positions)
        claims = [
            f"assert canonical({ours(game, it, board)}) == form('{form}')"
            for it, form in zip(positions, forms, strict=True)
        ]
        seconds, count = timed(HISSHO, LIBRARY + "\n".join(claims))
        own = min(own, seconds)
        other = min(other, theirs - start)
    return f"| {name} | {own:.2f} s | {count} | {other:.2f} s | {other / own:.1f} |"


def shapes(count: int) -> list[str]:
    chance = random.Random(1)
    sizes = [(chance.randint(2, 5), chance.randint(3, 6)) for _ in range(count)]
    return [
        "|".join("".join(chance.choices(".#", [4, 1], k=cols)) for _ in range(rows))
        for rows, cols in sizes
    ]


if __name__ == "__main__":
    print("| work | Hissho | positions | `cgt` | times faster |\n|---|--:|--:|--:|--:|")
    for case in [
        ("Domineering 5 x 5", "Domineering", ["|".join(["....."] * 5)]),
        ("Amazons 3 x 4, from opposite corners", "Amazons", ["x...|....|...o"]),
        ("200 seeded Domineering shapes", "Domineering", shapes(200)),
    ]:
        print(row(*case), flush=True)
    print(row("the same, all on one 5 x 6 board", "Domineering", shapes(200), "5, 6"))
    # The peer agrees, but takes minutes.
    seconds, count = timed(
        HISSHO, LIBRARY + "assert canonical(domineering_in_parts(5, 6)) == -3 / 2"
    )
    print(f"| Domineering 5 x 6 | {seconds:.2f} s | {count} | | |")
