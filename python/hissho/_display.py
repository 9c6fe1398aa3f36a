"""Values as pictures and mathematics in a notebook, and tables for pandas."""

from __future__ import annotations

import re
from html import escape
from typing import Any

from ._core import Form, Value

LONGEST_FORM = 2_000
SQUARE = "width:1.8em;height:1.8em;padding:0;text-align:center;border:1px solid #888"
SIGNS = {
    "{": r"\{",
    "}": r"\}",
    "^": r"{\uparrow}",
    "v": r"{\downarrow}",
    "*": r"{\ast}",
    "+-": r"\pm ",
    "&": r"\mathbin{\&}",
}


def form_latex(notation: str) -> str:
    def written(match: re.Match[str]) -> str:
        token = match[0]
        if match[1]:
            return rf"\tfrac{{{match[1]}}}{{{match[2]}}}"
        if token.startswith("|"):
            return rf"\mathrel{{{token}}}"
        if token.isalpha() and token.strip("v"):
            return rf"\mathrm{{{token}}}"
        return SIGNS.get(token) or SIGNS["v"] * len(token)

    return re.sub(r"(\d+)/(\d+)|\|+|\+-|[A-Za-z]+|[{}^*&]", written, notation)


def board_html(rows: list[list[str]], caption: str) -> str:
    def square(text: str) -> str:
        return f'<td style="{SQUARE}">{"" if text == "." else escape(text)}</td>'

    body = "".join(f"<tr>{''.join(map(square, row))}</tr>" for row in rows)
    return f'<table class="tex2jax_ignore">{body}</table>{paragraph(caption)}'


def paragraph(text: str | None) -> str:
    return f'<p class="tex2jax_ignore">{escape(text)}</p>' if text else ""


def sheet_html(title: str | None, rows: list[list[str]]) -> str:
    def cell(text: str, is_head: bool) -> str:
        return f"<th>{escape(text)}</th>" if is_head else f"<td>{escape(text)}</td>"

    lines = (
        "".join(cell(text, 0 in (row, col)) for col, text in enumerate(cells))
        for row, cells in enumerate(rows)
    )
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f'{paragraph(title)}<table class="tex2jax_ignore">{body}</table>'


def bundle(value: Value, **_: object) -> dict[str, str]:
    text = value._text()
    shown = {"text/plain": text}
    if isinstance(value, Form) and len(text) <= LONGEST_FORM:
        shown["text/latex"] = f"${form_latex(text)}$"
    elif latex := value._latex():
        shown["text/latex"] = re.sub(r"\\mbox\{(\\texttt\{.*?\})\}", r"\1", latex)
    elif board := value._board():
        shown["text/html"] = board_html(*board)
    elif sheets := value._sheets():
        shown["text/html"] = "".join(sheet_html(*sheet) for sheet in sheets)
    elif svg := value._svg():
        shown["image/svg+xml"] = svg
    return shown


def to_pandas(table: Value) -> Any:
    """A table as a Series, whose index has a level for each swept name."""
    import pandas

    values = table.to_numpy().ravel()
    index = pandas.MultiIndex.from_product(table.swept, names=table.names)
    flat = index.get_level_values(0) if index.nlevels == 1 else index
    return pandas.Series(values, index=flat, name=table.of)


def attach() -> None:
    for name, method in [("_repr_mimebundle_", bundle), ("to_pandas", to_pandas)]:
        setattr(Value, name, method)
