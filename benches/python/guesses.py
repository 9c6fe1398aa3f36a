"""Prints the wall time of some conjectures and theorems as Markdown, each as a process of its own.

Run it after `cargo build --release`. A wrong answer is an error.
"""

from search import ROOT, timed

GAMES = """
use nim; use subtraction; use wythoff
game dragon_king extends wythoff { move both if a > 0 and b > 0 { a -= 1; b -= 1 } }
game fibonacci_nim {
  state n = 2; state limit = n - 1
  move take(k in 1..min(n, limit)) { n -= k; limit = 2 * k }
}
game maximum_nim { state n = 1; move take(k in 1..n // 2) { n -= k } }
game chocolate(slope = 1) {
  state x = 0; state y = 0; state z = 0
  move from_x(k in 1..x) { x -= k }
  move from_y(k in 1..y) { y -= k }
  move from_z(k in 1..z) { z -= k; y = min(y, z // slope) }
}
game corner extends wythoff { terminal a + b <= 2 => previous wins }
game capped extends wythoff { move both(k in 1..min(a, b, 10 ** 5)) { a -= k; b -= k } }
fn golden(n) = (n + isqrt(5 * n * n)) // 2
fn pairs(a, b) = min(a, b) == golden(abs(a - b))
fn bouton(x, y, z) = x xor y xor z == 0
fn under(slope) = fn(x, y, z) = y <= z // slope
game noise(top = 0, scores = [random(-1, top) for _ in 1..41 * 41]) {
  state a = 0; state b = 0
  move stay if false { a = 0 }
  stuck => score scores[41 * a + b + 1]
}
"""
QUERIES = [
    "guess(wythoff, a = 0..40, b = 0..40)",
    "guess(dragon_king, a = 0..40, b = 0..40)",
    "guess_grundy(dragon_king, a = 0..30, b = 0..30)",
    "guess(subtraction, n = 0..100)",
    "guess(fibonacci_nim, n = 2..150)",
    "guess(maximum_nim, n = 1..300)",
    "guess(noise, a = 0..40, b = 0..40)",
    "guess(noise(20), b = 0..1000)",
    "guess_grundy(noise(6), a = 0..40, b = 0..40)",
]
PLANE = "a = 0..inf, b = 0..inf"
SPACE = "x = 0..inf, y = 0..inf, z = 0..inf"
THEOREMS = [
    (f"wythoff, pairs, {PLANE}", "true"),
    (f"capped, pairs, {PLANE}", "false"),
    (f"chocolate(4), bouton, {SPACE}, only = under(4)", "true"),
    ("nim, nim_sum, heaps = cartesian([(0..inf)] * 5)", "true"),
    (f"wythoff, {PLANE}", "true"),
    (f"corner, {PLANE}", "true"),
    (f"chocolate(1), {SPACE}, only = under(1)", "true"),
    (f"chocolate(3), {SPACE}, only = under(3)", "true"),
]

if __name__ == "__main__":
    print("| query | answer | time |\n|---|---|--:|")
    command = [str(ROOT / "target/release/hissho"), "run", "-", "--seed", "1"]
    for query in QUERIES:
        check, answer = (
            (" == []", "none") if "noise" in query else ("[1].wider", "holds")
        )
        seconds, _ = timed(command, f"{GAMES}assert {query}{check}")
        print(f"| `{query}` | {answer} | {seconds:.2f} s |", flush=True)
    for arguments, holds in THEOREMS:
        query = f"theorem({arguments})"
        seconds, _ = timed(command, f"{GAMES}assert {query}.holds == {holds}")
        print(f"| `{query}` | {holds} | {seconds:.2f} s |", flush=True)
