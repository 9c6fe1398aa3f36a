"""The `hissho` command."""

import sys

from . import _core


def main() -> None:
    # Isolated, so that a file beside the user's scripts cannot stand in for the package.
    start = f"import sys; sys.path[:] = {sys.path[1:]!r}; from hissho.__main__ import main; main()"
    _core.main([sys.executable, "-I", "-c", start], sys.argv[1:])


if __name__ == "__main__":
    main()
