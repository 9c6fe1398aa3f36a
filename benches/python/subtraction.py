"""Counts the losing positions of the subtraction game {1, 3, 4}, up to the argument."""

import sys
from functools import cache

TAKES = (1, 3, 4)


@cache
def is_lost(n: int) -> bool:
    return not any(is_lost(n - take) for take in TAKES if take <= n)


if __name__ == "__main__":
    # Going up finds every child in the cache, so the recursion stays shallow.
    print(sum(is_lost(n) for n in range(int(sys.argv[1]) + 1)))
