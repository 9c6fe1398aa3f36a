"""What goes in and comes out. Expected values are Bouton's, Wythoff's and Conway's."""

import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import hissho
import numpy
import pytest
from hissho import _methods

MULTIPLY = """
game multiply(target = 1000, factors = {2..9}) {
  state n = 1
  move times(k in factors) { n *= k }
  terminal n >= target => previous wins
}
"""


def test_rules_come_from_text_or_a_file(tmp_path):
    path = tmp_path / "石.game"
    path.write_bytes(b"\xef\xbb\xbf" + MULTIPLY.replace("\n", "\r\n").encode())
    for rules in [hissho.Rules(MULTIPLY), hissho.from_file(path)]:
        lost = rules.multiply(target=1000).losing(n=range(1, 1000))
        assert lost == {*range(4, 7), *range(56, 112)}


def test_the_command_solves_multiplying():
    script = MULTIPLY + "losing(multiply, n = 1..999)"
    command = [sys.executable, "-m", "hissho", "run", "-"]
    ran = subprocess.run(
        command, input=script, capture_output=True, text=True, check=True
    )
    assert ran.stdout == "{4..6, 56..111}\n"


def test_positions_hash_and_add():
    heap = hissho.nim(heaps=[3])
    assert {heap: "seen"}[hissho.nim(heaps=(3,))] == "seen"
    assert heap != hissho.nim(heaps=[4])
    assert sum(hissho.nim(heaps=[n]) for n in [3, 5, 9]).grundy() == 3 ^ 5 ^ 9
    assert (heap + heap).outcome() == "loss"
    assert heap.heaps == [3]


def test_values_are_python_s_own():
    value = hissho.Rules().eval("(2 ** 80, 1 / 3, {1, 2}, {'a': [none, true]}, 0.5)")
    assert value == (2**80, Fraction(1, 3), {1, 2}, {"a": [None, True]}, 0.5)
    assert hissho.Rules().eval("x", x=value) == value


def test_a_sweep_is_an_array_that_outlives_its_rules():
    values = hissho.Rules().wythoff.grundy(a=range(30), b=range(30))
    assert values.shape == (30, 30) and values.dtype.kind == "i"
    pairs = [(int(a), int(b)) for a, b in numpy.argwhere(values == 0) if a <= b]
    assert pairs[:5] == [(0, 0), (1, 2), (3, 5), (4, 7), (6, 10)]


def test_a_long_sweep_has_every_value():
    values = hissho.subtraction.grundy(n=range(70_000))
    assert numpy.array_equal(values, numpy.tile([0, 1, 0, 1, 2, 3, 2], 10_000))
    outcomes = hissho.subtraction.outcome(n=range(7_000))
    assert numpy.array_equal(outcomes == "loss", values[:7_000] == 0)


def test_a_table_goes_to_pandas():
    series = hissho.wythoff.table(a=range(4), b=range(4)).to_pandas()
    assert series.index.names == ["a", "b"] and series[1, 2] == 0 and series[0, 3] == 3


def test_forms_add_and_compare():
    up, star = hissho.form("^"), hissho.form("*")
    assert up + up + star == hissho.form("{0|^}")
    assert up > 0 and not up > star and not up <= star
    assert hissho.domineering(2, 3).canonical().temperature() == Fraction(5, 4)


def test_the_stubs_have_every_method():
    assert _methods.STUBS.read_text(encoding="utf-8") == _methods.stubs()


def test_users_text_stays_text_in_a_notebook():
    rules = hissho.Rules("game g(tag = '') { state n = 0 }")
    shown = rules.g.table(tag=["<script>", "b"], n=range(2))._repr_mimebundle_()
    assert "&lt;script&gt;" in shown["text/html"]
    assert "<script>" not in shown["text/html"]


def test_what_has_no_value_is_refused():
    with pytest.raises(TypeError):
        hissho.nim(heaps=object())
    with pytest.raises(ValueError, match="other `Rules`"):
        hissho.nim + hissho.Rules().nim
    endless = []
    endless.append(endless)
    with pytest.raises(RecursionError):
        hissho.nim(heaps=endless)


def test_the_manual_s_example_runs():
    page = Path(__file__).parents[2] / "docs/python.md"
    example = page.read_text(encoding="utf-8").split("```python")[1].split("```")[0]
    subprocess.run([sys.executable, "-c", example], check=True)
