"""Prints the table of misère quotients, loopy values and graphs as Markdown.

Run it after `cargo build --release`. A wrong answer is an error.
"""

import json
import subprocess

from search import ROOT, timed

HISSHO = [str(ROOT / "target/release/hissho"), "run", "-", "--stats", "--threads", "1"]
NODE_KAYLES = """game node_kayles(near = path_graph(3)) {
  state alive = set(keys(near))
  move pick(v in alive) { split alive = regions(alive - set(near[v]) - {v}, near) }
}
"""


def quotient(code: str, last: int, order: int) -> tuple[str, str]:
    """The orders are Plambeck and Siegel's."""
    claim = f"assert misere_quotient(octal('{code}'), n = 1..{last}).order == {order}"
    return f"the quotient of {code} to heap {last}, of order {order}", claim


def lost_graphs(nodes: int) -> int:
    """How many graphs of `graphs(nodes)` are lost, by a search of every subset."""
    query = [HISSHO[0], "eval", "--json", f"[values(g) for g in graphs({nodes})]"]
    listed = subprocess.run(query, capture_output=True, check=True).stdout
    count = 0
    for lists in json.loads(listed):
        taken = [sum(1 << u - 1 for u in near) | 1 << v for v, near in enumerate(lists)]
        is_won: list[bool] = []
        for alive in range(1 << nodes):
            moves = (alive & ~gone for v, gone in enumerate(taken) if alive >> v & 1)
            is_won.append(not all(is_won[left] for left in moves))
        count += not is_won[-1]
    return count


if __name__ == "__main__":
    lost = "count(grundy(node_kayles(near)) == 0 for near in graphs(8))"
    print("| work | time | positions |\n|---|--:|--:|")
    for name, script in [
        quotient("0.123", 40, 20),
        quotient("0.77", 200, 40),
        quotient("0.07", 33, 638),
        (
            "Node Kayles on the 12,346 graphs with 8 nodes",
            f"{NODE_KAYLES}assert {lost} == {lost_graphs(8)}",
        ),
        (
            "Node Kayles on the 3 x 12 lattice",
            f"{NODE_KAYLES}assert grundy(node_kayles(grid_graph(3, 12))) == 5",
        ),
    ]:
        seconds, positions = timed(HISSHO, script)
        print(f"| {name} | {seconds:.2f} s | {positions} |", flush=True)
