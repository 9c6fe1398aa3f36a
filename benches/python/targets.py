"""How many targets of the multiplying game are lost from 1, with a cache for each."""

import sys
from functools import cache


def is_lost(target: int) -> bool:
    @cache
    def wins(n: int) -> bool:
        return n < target and any(not wins(n * k) for k in range(2, 10))

    return not wins(1)


print(sum(is_lost(target) for target in range(2, int(sys.argv[1]) + 1)))
