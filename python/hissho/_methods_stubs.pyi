"""Made by `_methods.write_stubs`."""

from typing import Any

class ValueMethods:
    def plot(self, *given: Any, **named: Any) -> Any:
        r"""`plot(p, SWEEP, only = none)`: A picture of the values along one name or two. It also takes a table, or a collection of numbers, of pairs or of rows, or several of those by name. Its options are `title`, `x_label`, `y_label`, `log` and `curve`."""
    def save(self, *given: Any, **named: Any) -> Any:
        r"""`save(x, path, style = "compact", blank = false)`: Writes a file, whole or not at all, in the format that its extension names. A tree's picture may be `"full"`, or `blank` for a worksheet."""
    def prove(self, *given: Any, **named: Any) -> Any:
        r"""`prove(p, path)`: Writes a proof of the outcome or score of `p` for `hissho verify`, and gives that result. It also takes a theorem or a proved period."""

class PositionMethods:
    def misere(self, *given: Any, **named: Any) -> Any:
        r"""`misere(p)`: The same position with the winner of every ending exchanged."""
    def parts(self, *given: Any, **named: Any) -> Any:
        r"""`parts(p)`: The parts of a sum in sort order, or `[p]`."""
    def moves(self, *given: Any, **named: Any) -> Any:
        r"""`moves(p)`: The legal moves, as records with `name`, `args`, `gain`, `part` and `to`."""
    def options(self, *given: Any, **named: Any) -> Any:
        r"""`options(p)`: The different positions that the moves lead to."""
    def after(self, *given: Any, **named: Any) -> Any:
        r"""`after(p, ...)`: The position after some moves, or after a list of them. Give each as a move, as its text, or by arguments that fit only one legal move."""
    def is_over(self, *given: Any, **named: Any) -> Any:
        r"""`is_over(p)`: Whether play has ended."""
    def outcome(self, *given: Any, **named: Any) -> Any:
        r"""`outcome(p, SWEEP)`: `win`, `loss`, `draw` or `unknown` for the player to move."""
    def value(self, *given: Any, **named: Any) -> Any:
        r"""`value(p, SWEEP)`: The margin that the player to move can force in a scoring game, or a puzzle's greatest total of gains; else 1, 0 or -1."""
    def remoteness(self, *given: Any, **named: Any) -> Any:
        r"""`remoteness(p, SWEEP)`: How many moves are left if the winner is quick and the loser slow. `none` for a draw or a lost puzzle."""
    def grundy(self, *given: Any, **named: Any) -> Any:
        r"""`grundy(p, SWEEP)`: The Sprague-Grundy value, or an error that says why there is none. It is [Smith's](values.md#cycles) where play can repeat, and the [misère one](values.md#misère-play) for `misere(p)`."""
    def losing(self, *given: Any, **named: Any) -> Any:
        r"""`losing(p, SWEEP, only = none)`: The set of swept values, or tuples of them, that are lost."""
    def winning(self, *given: Any, **named: Any) -> Any:
        r"""`winning(p, SWEEP, only = none)`: The same for those that are won."""
    def table(self, *given: Any, **named: Any) -> Any:
        r"""`table(p, ..., SWEEP, only = none)`: Grundy values if the game has them, else scores or outcomes. With a function after `p`, such as `canonical`, what that gives for each position. It prints as bands or as a matrix."""
    def best(self, *given: Any, **named: Any) -> Any:
        r"""`best(p, fastest = false)`: The moves that keep the value. With `fastest` they keep the remoteness too, which winning needs where play can go round in circles."""
    def best_line(self, *given: Any, **named: Any) -> Any:
        r"""`best_line(p)`: Perfect play by both sides, until the end or a repetition. Ties go to the first move."""
    def solve(self, *given: Any, **named: Any) -> Any:
        r"""`solve(p)`: A report with `outcome`, `value`, `grundy`, `best`, `method`, `claims`, `nodes` and `seconds`."""
    def reachable(self, *given: Any, **named: Any) -> Any:
        r"""`reachable(p, symmetric = false)`: Every position that play can reach, nearest first. With `symmetric`, only the first of each class."""
    def layers(self, *given: Any, **named: Any) -> Any:
        r"""`layers(p, depth = none, symmetric = false)`: How many of those positions are 0, 1, 2, ... moves away."""
    def perft(self, *given: Any, **named: Any) -> Any:
        r"""`perft(p, depth)`: How many sequences of exactly `depth` moves there are."""
    def census(self, *given: Any, **named: Any) -> Any:
        r"""`census(p)`: Counts the whole tree: `nodes`, `leaves`, and the `wins`, `losses` and `draws` of the player to move at `p`."""
    def estimate_size(self, *given: Any, **named: Any) -> Any:
        r"""`estimate_size(p, samples = 100_000, depth = none)`: The same tree's `nodes` and `leaves` as estimated from random plays, with the relative standard `error` of the nodes. Plays stop at `depth`, which a game with cycles needs. It follows `--seed`."""
    def solutions(self, *given: Any, **named: Any) -> Any:
        r"""`solutions(p)`: The goal positions of a puzzle, in sort order."""
    def shortest(self, *given: Any, **named: Any) -> Any:
        r"""`shortest(p)`: The fewest moves that solve a puzzle, or `none`."""
    def lines(self, *given: Any, **named: Any) -> Any:
        r"""`lines(p, limit = none)`: The solutions of a puzzle as lists of moves that repeat no position."""
    def tree(self, *given: Any, **named: Any) -> Any:
        r"""`tree(p, depth = none, prune = false)`: The MAX/MIN tree, with one child for each option. With `prune`, what a plain depth-first search skips is marked as cut. `.nodes` counts the rest. A tree with a depth backs up `estimate` if it cannot be solved at once."""
    def refute(self, *given: Any, **named: Any) -> Any:
        r"""`refute(p, claim, SWEEP, only = none)`: The first point where `claim`, a function of the swept names, is wrong, or `none`. A bool claims that the position is lost, and an integer claims its Grundy value or score."""
    def theorem(self, *given: Any, **named: Any) -> Any:
        r"""`theorem(p, claim?, SWEEP, only = none)`: Decides such a claim for a sweep that may have no end, as in `n = 0..inf`. Without one it looks for the lost points. It has `holds`, `why`, `counterexample`, `text`, `test` and `automaton`."""
    def period(self, *given: Any, **named: Any) -> Any:
        r"""`period(p, ..., SWEEP)`: The least period along one name of what `table` gives, or of a list: `start`, `length`, `saltus`, whether a theorem has `proved` it, and what it is `of`. `none` if there is none."""
    def guess(self, *given: Any, **named: Any) -> Any:
        r"""`guess(p, SWEEP, only = none)`: Short conjectures for which points are lost, or for the items of a list, the best first. Each has its `text`, as `test` a claim for `refute`, and whether it is `proved`."""
    def guess_grundy(self, *given: Any, **named: Any) -> Any:
        r"""`guess_grundy(p, SWEEP, only = none)`: The same for Grundy values, or for the scores of a scoring game."""
    def canonical(self, *given: Any, **named: Any) -> Any:
        r"""`canonical(p, SWEEP)`: The canonical form of a position that could be summed, whoever is to move."""
    def outcome_class(self, *given: Any, **named: Any) -> Any:
        r"""`outcome_class(x)`: Who wins: `"L"`, `"R"`, the `"N"`ext player or the `"P"`revious one."""
    def temperature(self, *given: Any, **named: Any) -> Any:
        r"""`temperature(x)`: What a move is worth: the tax at which nobody wants to make one. A number's is below 0."""
    def mean(self, *given: Any, **named: Any) -> Any:
        r"""`mean(x)`: What each of many copies is worth."""
    def atomic_weight(self, *given: Any, **named: Any) -> Any:
        r"""`atomic_weight(x)`: About how many ups an infinitesimal is worth."""
    def thermograph(self, *given: Any, **named: Any) -> Any:
        r"""`thermograph(x)`: A plot of both stops as moves are taxed, with `temperature` and `mean` as fields."""
    def left_options(self, *given: Any, **named: Any) -> Any:
        r"""`left_options(x)`: Left's options in the canonical form, in sort order."""
    def right_options(self, *given: Any, **named: Any) -> Any:
        r"""`right_options(x)`: Right's."""
    def left_stop(self, *given: Any, **named: Any) -> Any:
        r"""`left_stop(x)`: The number that play reaches when Left starts."""
    def right_stop(self, *given: Any, **named: Any) -> Any:
        r"""`right_stop(x)`: And when Right does."""
    def birthday(self, *given: Any, **named: Any) -> Any:
        r"""`birthday(x)`: The height of the canonical form's tree."""
    def reduced(self, *given: Any, **named: Any) -> Any:
        r"""`reduced(x)`: The simplest form that differs from it by an infinitesimal."""
    def cool(self, *given: Any, **named: Any) -> Any:
        r"""`cool(x, t)`: With a tax of `t` on every move. `t` is a number above -1."""
    def heat(self, *given: Any, **named: Any) -> Any:
        r"""`heat(x, t)`: With a bonus of `t` for every move until a number is reached."""
    def overheat(self, *given: Any, **named: Any) -> Any:
        r"""`overheat(x, s, t)`: The same until an integer is reached, which counts as so many copies of `s`."""
    def norton(self, *given: Any, **named: Any) -> Any:
        r"""`norton(x, unit)`: Norton's product, which extends whole multiples of `unit` to any game."""
    def ordinal_sum(self, *given: Any, **named: Any) -> Any:
        r"""`ordinal_sum(x, y)`: A move in `x` takes `y` away. A position `x` has its own moves, and a form those of its canonical form."""
    def onside(self, *given: Any, **named: Any) -> Any:
        r"""`onside(x)`: What a loopy game is worth if Left wins endless play."""
    def offside(self, *given: Any, **named: Any) -> Any:
        r"""`offside(x)`: And if Right does."""
    def genus(self, *given: Any, **named: Any) -> Any:
        r"""`genus(p, SWEEP)`: As text: the Grundy value, and the misère ones beside 0, 1, 2, ... Nim heaps of 2."""
    def misere_quotient(self, *given: Any, **named: Any) -> Any:
        r"""`misere_quotient(p, SWEEP)`: The monoid that gives the misère outcome of every sum of the swept heaps: its `order`, `presentation`, `generators`, `relations`, `lost` elements, the heaps' `elements`, and whether it is `proved` for all larger heaps."""
    def tabulate(self, *given: Any, **named: Any) -> Any:
        r"""`tabulate(p, directory)`: Solves every position that `p` reaches into the directory, going on from what is there. Later queries use it."""

class FormMethods:
    def outcome_class(self, *given: Any, **named: Any) -> Any:
        r"""`outcome_class(x)`: Who wins: `"L"`, `"R"`, the `"N"`ext player or the `"P"`revious one."""
    def temperature(self, *given: Any, **named: Any) -> Any:
        r"""`temperature(x)`: What a move is worth: the tax at which nobody wants to make one. A number's is below 0."""
    def mean(self, *given: Any, **named: Any) -> Any:
        r"""`mean(x)`: What each of many copies is worth."""
    def atomic_weight(self, *given: Any, **named: Any) -> Any:
        r"""`atomic_weight(x)`: About how many ups an infinitesimal is worth."""
    def thermograph(self, *given: Any, **named: Any) -> Any:
        r"""`thermograph(x)`: A plot of both stops as moves are taxed, with `temperature` and `mean` as fields."""
    def left_options(self, *given: Any, **named: Any) -> Any:
        r"""`left_options(x)`: Left's options in the canonical form, in sort order."""
    def right_options(self, *given: Any, **named: Any) -> Any:
        r"""`right_options(x)`: Right's."""
    def left_stop(self, *given: Any, **named: Any) -> Any:
        r"""`left_stop(x)`: The number that play reaches when Left starts."""
    def right_stop(self, *given: Any, **named: Any) -> Any:
        r"""`right_stop(x)`: And when Right does."""
    def birthday(self, *given: Any, **named: Any) -> Any:
        r"""`birthday(x)`: The height of the canonical form's tree."""
    def reduced(self, *given: Any, **named: Any) -> Any:
        r"""`reduced(x)`: The simplest form that differs from it by an infinitesimal."""
    def cool(self, *given: Any, **named: Any) -> Any:
        r"""`cool(x, t)`: With a tax of `t` on every move. `t` is a number above -1."""
    def heat(self, *given: Any, **named: Any) -> Any:
        r"""`heat(x, t)`: With a bonus of `t` for every move until a number is reached."""
    def overheat(self, *given: Any, **named: Any) -> Any:
        r"""`overheat(x, s, t)`: The same until an integer is reached, which counts as so many copies of `s`."""
    def norton(self, *given: Any, **named: Any) -> Any:
        r"""`norton(x, unit)`: Norton's product, which extends whole multiples of `unit` to any game."""
    def ordinal_sum(self, *given: Any, **named: Any) -> Any:
        r"""`ordinal_sum(x, y)`: A move in `x` takes `y` away. A position `x` has its own moves, and a form those of its canonical form."""
    def onside(self, *given: Any, **named: Any) -> Any:
        r"""`onside(x)`: What a loopy game is worth if Left wins endless play."""
    def offside(self, *given: Any, **named: Any) -> Any:
        r"""`offside(x)`: And if Right does."""
