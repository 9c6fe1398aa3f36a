"""Symbols, such as outcomes and players."""


class Symbol(str):
    """It equals its name, and goes back into Hissho as a symbol and not as a string."""

    __slots__ = ()
