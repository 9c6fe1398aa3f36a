"""Prints the table of large searches as Markdown: Hissho beside its peers.

Each side runs once, as a process of its own, and is timed by the wall clock. Run it
with a Python that has `bitbully` and `open_spiel`, after `cargo build --release`. A
wrong answer is an error.
"""

import argparse
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HINTS = re.compile(r"^  (assume )?(symmetry|known|estimate) .*\n", re.MULTILINE)
# Pons' score is 22 less the winner's stones at the win.
SCORE = """
fn pons(columns) {
  let p = after(connect_four, digits(columns))
  if value(p) == 0 { return 0 }
  value(p) * (22 - (len(digits(columns)) + remoteness(p) + 1) // 2)
}
"""
OTHELLO = "othello(6, official = true)"
OPENING = "(2, 3), (4, 2), (5, 3), (2, 4), (4, 5), (3, 5), (1, 4), (1, 3)"
CRAM = """game cram(rows = 5, cols = 6) {
  state free = cells(rows, cols)
  move lay(c in free, d in [down, right]) if c + d in free { free -= {c, c + d} }
}
"""
# From Korf (1985): the instance, its tiles, and the fewest moves.
KORF = [
    (1, "14 13 15 7 11 12 9 5 6 0 2 1 4 8 10 3", 57),
    (3, "14 7 8 2 13 11 10 4 9 12 5 0 3 6 1 15", 59),
    (7, "2 11 15 5 13 4 6 7 12 8 10 1 9 3 14 0", 52),
    (10, "13 11 8 9 0 15 7 10 4 3 6 14 5 12 2 1", 59),
    (11, "5 9 13 14 6 3 7 12 10 8 4 0 15 2 11 1", 57),
    (15, "13 11 4 12 1 8 9 15 6 5 14 2 7 3 10 0", 62),
    (22, "14 3 9 1 15 8 4 5 11 7 10 13 0 2 12 6", 59),
    (26, "5 7 3 12 15 13 14 8 0 10 9 6 1 4 2 11", 58),
    (27, "14 1 8 15 2 6 0 3 9 12 10 13 4 7 5 11", 53),
    (33, "14 3 5 15 11 6 13 9 0 10 2 12 4 1 7 8", 60),
]


@dataclass
class Case:
    name: str
    script: str | Path
    peer: list[str] | None = None
    threads: tuple[int, ...] = (1, 2)
    memory: str = "8G"


def rules(name: str, *, hints: bool = True) -> str:
    text = (ROOT / "examples" / f"{name}.game").read_text()
    text = text[: text.index("\n}\n") + 3]
    return text if hints else HINTS.sub("", text)


def claim(name: str, text: str, *, hints: bool = True) -> str:
    return f"{rules(name, hints=hints)}assert {text}\n"


def python(script: str, *arguments: str) -> list[str]:
    return [sys.executable, str(ROOT / "benches/python" / script), *arguments]


def pons(folder: Path, name: str, count: int, *, hints: bool = True) -> Case:
    lines = (folder / name).read_text().splitlines()[:count]
    claims = "".join("assert pons({}) == {}\n".format(*it.split()) for it in lines)
    return Case(
        f"{name}, {count} positions{'' if hints else ', no hints'}",
        rules("connect_four", hints=hints) + SCORE + claims,
        python("peer_bitbully.py", str(folder / name), str(count)),
        (1, 2) if name.endswith("R2") else (1,),
    )


def scripts(folder: Path | None, memory: str) -> Iterator[Case]:
    for path in sorted(folder.glob("*.game")) if folder else []:
        yield Case(path.stem, path, threads=(2,), memory=memory)


def other_work() -> Iterator[Case]:
    """The answers are those of Schneider, Tromp and OEIS A000170."""
    yield Case("Grundy value of Cram 5 x 6", f"{CRAM}assert grundy(cram) == 2\n")
    layers = "layers(connect_four, 13)[14] == 30_929_111"
    yield Case("`layers` of Connect Four", claim("connect_four", layers, hints=False))
    solutions = "census(queens(15)).wins == 2_279_184"
    yield Case("`census` of 15 queens", claim("queens", solutions))


def korf(peer: str | None) -> Iterator[Case]:
    fifteen = (ROOT / "benches/games/fifteen.game").read_text()
    for number, text, moves in KORF:
        tiles = [int(tile) for tile in text.split()]
        rows = [tiles[start : start + 4] for start in range(0, 16, 4)]
        shortest = f"len(shortest(fifteen(tiles = grid({rows})))) == {moves}"
        yield Case(
            f"Korf's 15-puzzle {number}",
            f"{fifteen}assert {shortest}\n",
            [peer, *text.split()] if peer else None,
            (1, 2) if number == 1 else (1,),
        )


def cases(folder: Path | None) -> Iterator[Case]:
    if folder:
        for name in ["Test_L3_R1", "Test_L2_R1", "Test_L2_R2"]:
            yield pons(folder, name, 1000)
        yield pons(folder, "Test_L1_R2", 100)
        yield pons(folder, "Test_L2_R2", 1000, hints=False)
        yield pons(folder, "Test_L1_R2", 100, hints=False)
    small = claim("connect_four", "outcome(connect_four(4, 5)) == draw")
    yield Case("Connect Four 4 x 5", small, python("peer_open_spiel.py"), (1,))
    opened = f"value(after({OTHELLO}, {OPENING})) == -4"
    yield Case("Othello 6 x 6 after 8 moves", claim("othello", opened))
    won = "outcome(domineering(7)) == win"
    yield Case("Domineering 7 x 7", claim("domineering", won), threads=(1,))
    yield Case("Domineering 7 x 7, no hints but symmetry", without_lemmas(won))
    corner = "outcome(after(gomoku, (8, 8), (1, 1))) == win"
    yield Case("gomoku, a reply in a corner", claim("gomoku", corner))
    yield from other_work()
    lost = claim("connect_four", "outcome(connect_four(6, 6)) == loss")
    yield Case("Connect Four 6 x 6 in 256 MB", lost, threads=(2,), memory="256M")
    for name, game, text in [
        ("Hex 5 x 5", "hex", "outcome(hex(5)) == win"),
        ("Domineering 8 x 8", "domineering", "outcome(domineering(8)) == win"),
        ("5 x 5, four in a row", "tictactoe", "outcome(tictactoe(5, 5, 4)) == draw"),
        ("5 x 6, four in a row", "tictactoe", "outcome(tictactoe(5, 6, 4)) == win"),
        ("Connect Four 6 x 7", "connect_four", "outcome(connect_four) == win"),
        ("Othello 6 x 6", "othello", f"value({OTHELLO}) == -4"),
    ]:
        yield Case(f"large: {name}", claim(game, text), threads=(2,))
    plain = claim("connect_four", "outcome(connect_four) == win", hints=False)
    yield Case("large: Connect Four 6 x 7, no hints", plain, threads=(2,))


def without_lemmas(text: str) -> str:
    return re.sub(r"  (assume known|estimate) .*\n", "", claim("domineering", text))


def timed(command: list[str], script: str = "") -> tuple[float, str]:
    """The seconds, and the last number that it printed."""
    start = time.monotonic()
    ran = subprocess.run(
        command, input=script, capture_output=True, text=True, check=False
    )
    if ran.returncode != 0:
        sys.exit(ran.stderr)
    counts = re.findall(
        r"nodes (\d+)|([\d,]+) (?:positions|nodes)", ran.stdout + ran.stderr
    )
    count = f"{int(''.join(counts[-1]).replace(',', '')):,}" if counts else ""
    return time.monotonic() - start, count


def row(case: Case) -> str:
    text = case.script if isinstance(case.script, str) else ""
    file = "-" if text else str(case.script)
    hissho = [str(ROOT / "target/release/hissho"), "run", file, "--stats"]
    runs = {
        threads: timed(
            [*hissho, "--threads", str(threads), "--memory", case.memory], text
        )
        for threads in case.threads
    }
    one, two = (f"{runs[n][0]:.2f} s" if n in runs else "" for n in (1, 2))
    speedup = f"{runs[1][0] / runs[2][0]:.2f}" if len(runs) == 2 else ""
    cells = [case.name, one, runs[case.threads[0]][1], two, speedup, "", "", ""]
    if case.peer:
        seconds, nodes = timed(case.peer)
        cells[5:] = [f"{seconds:.2f} s", nodes, f"{runs[1][0] / seconds:.3g}"]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pons", type=Path, help="the folder of Pons' test sets")
    parser.add_argument("--fifteen", help="a peer that takes 16 tiles as arguments")
    parser.add_argument("--scripts", type=Path, help="a folder of more scripts to time")
    parser.add_argument("--memory", default="8G", help="the limit for those scripts")
    parser.add_argument("pattern", nargs="?", default="^(?!large)", help="of names")
    arguments = parser.parse_args()
    print("| work | 1 thread | positions | 2 threads | gain | peer | nodes | ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    more = scripts(arguments.scripts, arguments.memory)
    for chosen in [*cases(arguments.pons), *korf(arguments.fifteen), *more]:
        if re.search(arguments.pattern, chosen.name):
            print(row(chosen), flush=True)
