"""Adds up the Grundy values of Wythoff's game, with both heaps up to the argument."""

import sys
from functools import cache
from itertools import count


@cache
def grundy(a: int, b: int) -> int:
    seen = {grundy(a - k, b) for k in range(1, a + 1)}
    seen |= {grundy(a, b - k) for k in range(1, b + 1)}
    seen |= {grundy(a - k, b - k) for k in range(1, min(a, b) + 1)}
    return next(value for value in count() if value not in seen)


if __name__ == "__main__":
    heaps = range(int(sys.argv[1]) + 1)
    print(sum(grundy(a, b) for a in heaps for b in heaps))
