"""Counts the losing positions of Multiplying, with the argument as the target."""

import sys
from functools import cache

FACTORS = range(2, 10)


def count_losing(target: int) -> int:
    @cache
    def is_lost(n: int) -> bool:
        return not any(n * k >= target or is_lost(n * k) for k in FACTORS)

    return sum(is_lost(n) for n in range(1, target))


if __name__ == "__main__":
    print(count_losing(int(sys.argv[1])))
