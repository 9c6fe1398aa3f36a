"""Adds up the Grundy values of Kayles, for rows up to the argument."""

import sys
from functools import cache
from itertools import count


@cache
def grundy(n: int) -> int:
    seen = {
        grundy(left) ^ grundy(n - knocked - left)
        for knocked in (1, 2)
        for left in range((n - knocked) // 2 + 1)
    }
    return next(value for value in count() if value not in seen)


if __name__ == "__main__":
    print(sum(grundy(n) for n in range(int(sys.argv[1]) + 1)))
