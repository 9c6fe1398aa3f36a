"""Makes methods of the built-in functions, and their stubs."""

from __future__ import annotations

from pathlib import Path

from . import _core

STUBS = Path(__file__).with_name("_methods_stubs.pyi")
FOR_ANY_VALUE = {"save", "plot", "prove"}


def methods_of(class_name: str) -> list[tuple[str, str, str]]:
    """In a signature, `p` is a position. Among the forms, `x` is a position or a form."""

    def owners(name: str, signature: str, is_of_forms: bool) -> set[str]:
        subject = signature[len(name) + 1 :].replace(")", ",").split(",")[0]
        if name in FOR_ANY_VALUE:
            return {"Value"}
        if subject == "x" and is_of_forms:
            return {"Position", "Form"}
        return {"Position"} if subject == "p" else set()

    return [
        (name, signature, about)
        for name, signature, about, is_of_forms in _core.builtins()
        if class_name in owners(name, signature, is_of_forms)
    ]


def attach() -> None:
    for owner in (_core.Value, _core.Position, _core.Form):
        for name, _, _ in methods_of(owner.__name__):
            setattr(owner, name, _core.Method(name))


def stubs() -> str:
    lines = ['"""Made by `_methods.write_stubs`."""', "", "from typing import Any"]
    for class_name in ("Value", "Position", "Form"):
        lines += ["", f"class {class_name}Methods:"]
        for name, signature, about in methods_of(class_name):
            lines.append(f"    def {name}(self, *given: Any, **named: Any) -> Any:")
            lines.append(f'        r"""`{signature}`: {about}"""')
    return "\n".join(lines) + "\n"


def write_stubs() -> None:
    STUBS.write_text(stubs(), encoding="utf-8")
