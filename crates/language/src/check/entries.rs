//! The one table of built-ins: their signatures, help and examples. `docs/builtins.md` is made from it.
//!
//! A row's group says who runs it, and is an enum of its own, so a row without a meaning does not compile. Its section
//! only places it in the manual. `[Draw]` or `[Print]` after its name is the [`Power`] that it needs; every query needs
//! at least [`Power::Query`].
//!
//! In a signature, `x?` may be left out, `...` takes more arguments, and `SWEEP` and `NAMED` take any names.

use super::table::{Entry, Power, Section};

macro_rules! builtins {
    ($(#[$about:meta] $group:ident: $($section:ident {
        $($name:ident $([$power:ident])? $signature:literal $help:literal $example:literal => $printed:literal;)*
    })*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Builtin {
            $($($($name,)*)*)*
        }

        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Group {
            $($group($group),)*
        }

        $(
            #[$about]
            #[derive(Clone, Copy, Debug, PartialEq)]
            pub enum $group {
                $($($name,)*)*
            }

            impl From<$group> for Builtin {
                #[inline]
                fn from(member: $group) -> Builtin {
                    match member {
                        $($($group::$name => Builtin::$name,)*)*
                    }
                }
            }
        )*

        /// In the order of [`Builtin`].
        pub const TABLE: &[Entry] = &[$($($(Entry {
            builtin: Builtin::$name,
            group: Group::$group($group::$name),
            declared_power: declared_power!($($power)?),
            section: Section::$section,
            signature: $signature,
            help: $help,
            example: ($example, $printed),
        },)*)*)*];
    };
}

macro_rules! declared_power {
    () => {
        None
    };
    ($power:ident) => {
        Some(Power::$power)
    };
}

builtins! {
    /// Functions of values alone. `builtins::call` gives their meaning.
    Pure:
    Numbers {
        Abs "abs(x)" "The size of a number." "abs(-7 / 2)" => "7/2";
        Sign "sign(x)" "-1, 0 or 1." "sign(-5)" => "-1";
        Gcd "gcd(a, ...)" "The greatest common divisor of several integers, or of one collection." "gcd(12, 18)" => "6";
        Lcm "lcm(a, ...)" "The least common multiple, likewise." "lcm(1..6)" => "60";
        Isqrt "isqrt(n)" "The square root, rounded down." "isqrt(99)" => "9";
        Factorial "factorial(n)" "The product of `1..n`." "factorial(5)" => "120";
        Choose "choose(n, k)" "The number of ways to pick `k` of `n` things." "choose(5, 2)" => "10";
        Popcount "popcount(n)" "The number of ones in binary." "popcount(0b1011)" => "3";
        IsPrime "is_prime(n)" "Whether `n` is prime. Above 3.3e24 the test is random, and errs less than once in 10^38."
            "is_prime(97)" => "true";
        Sqrt "sqrt(x)" "The square root, as a float." "sqrt(9)" => "3.0";
        Log "log(x, base = e)" "The logarithm, as a float." "log(8, 2)" => "3.0";
        Float "float(x)" "The nearest float." "float(1 / 4)" => "0.25";
        Floor "floor(x)" "The integer at or below `x`." "floor(-7 / 2)" => "-4";
        Ceil "ceil(x)" "The integer at or above `x`." "ceil(7 / 2)" => "4";
        Round "round(x, places?)" "The nearest integer, with halves going away from zero. With `places`, a float."
            "round(5 / 2)" => "3";
        Digits "digits(n, base = 10)" "The digits, from the most significant." "digits(6, 2)" => "[1, 1, 0]";
        Zeckendorf "zeckendorf(n)" "The Fibonacci numbers, no two neighbours, that add up to `n`, the largest first."
            "zeckendorf(100)" => "[89, 8, 3]";
        Valuation "valuation(n, base = 2)" "How often `base` divides `n`, which is not 0." "valuation(24)" => "3";
        Recurrence "recurrence(first, next, limit)"
            "The terms up to `limit` of a rising sequence. It starts with `first`, and `next` makes a term from as many \
             of the latest ones."
            "recurrence([1, 2], fn(a, b) = a + b, 20)" => "[1, 2, 3, 5, 8, 13]";
        Divisors "divisors(n)" "The divisors, ascending." "divisors(10)" => "[1, 2, 5, 10]";
    }
    Collections {
        Min "min(xs, ..., by = none, default?)"
            "The least of a collection or of several arguments, by the function `by` if given. The first wins a tie."
            "min([3, -4], by = abs)" => "3";
        Max "max(xs, ..., by = none, default?)" "The greatest, likewise. `default` stands in when there is no item."
            "max([], default = 0)" => "0";
        First "first(xs, default?)" "The first item. A comprehension stops there."
            "first(n for n in 90..99 if is_prime(n))" => "97";
        Last "last(xs, default?)" "The last item." "last({5, 2})" => "5";
        Len "len(xs)" "The number of items, or of characters in a string." "len(3..7)" => "5";
        Sum "sum(xs)" "Adds numbers, tuples or positions." "sum(1..4)" => "10";
        Product "product(xs)" "Multiplies the items." "product([2, 5])" => "10";
        Any "any(xs)" "Whether some item is true. A comprehension stops at it." "any(n > 2 for n in 1..3)" => "true";
        All "all(xs)" "Whether no item is false. A comprehension stops at one." "all(n > 2 for n in 1..3)" => "false";
        Count "count(xs, v?)" "How many items are true, or how many equal `v`." "count([1, 2, 1], 1)" => "2";
        Mex "mex(xs)" "The least of 0, 1, 2, ... that is not an item." "mex({0, 1, 4})" => "2";
        NimSum "nim_sum(xs)" "The `xor` of the items." "nim_sum([3, 4, 5])" => "2";
        List "list(xs)" "The items as a list, or the characters of a string." "list({2, 1})" => "[1, 2]";
        Set "set(xs)" "The items as a set." "set([2, 1, 2])" => "{1, 2}";
        Get "get(x, key, default = none)" "`x[key]` of a list, map or grid if it is there, else `default`."
            "get([7], 2, 0)" => "0";
        Sort "sort(xs, by = none)" "A sorted list. Items that tie keep their order." "sort([3, 1, 2])" => "[1, 2, 3]";
        Reverse "reverse(xs)" "The items backward, as a list." "reverse(1..3)" => "[3, 2, 1]";
        Range "range(a, b, step = 1)" "A list from `a` as far as `b`, by steps up or down."
            "range(9, 1, -4)" => "[9, 5, 1]";
        IndexOf "index_of(xs, v)" "Where `v` first stands, or 0." "index_of([5, 7], 7)" => "2";
        Insert "insert(xs, i, v)" "A longer list that has `v` at index `i`." "insert([5, 7], 2, 6)" => "[5, 6, 7]";
        Without "without(xs, i)" "A shorter list that lacks the item at index `i`." "without([5, 6], 1)" => "[6]";
        Zip "zip(xs, ys)" "Pairs of items, until either runs out." "zip(1..9, [7, 8])" => "[(1, 7), (2, 8)]";
        Enumerate "enumerate(xs)" "Pairs of index and item." "enumerate([7, 8])" => "[(1, 7), (2, 8)]";
        Union "union(sets)" "Joins a collection of sets, or of cells." "union([{1}, {5}])" => "{1, 5}";
        Subsets "subsets(xs, size = none)" "A list of the subsets, the smaller first, or of those with `size` members."
            "subsets(1..2)" => "[{}, {1}, {2}, {1, 2}]";
        Permutations "permutations(xs)" "Every order of the items, in dictionary order of their indices."
            "permutations([5, 3])" => "[[5, 3], [3, 5]]";
        Cartesian "cartesian(xs, ...)"
            "Every way to pick an item from each of several collections, which may also come as one list."
            "cartesian(1..2, [0])" => "[[1, 0], [2, 0]]";
        Partitions "partitions(n)" "Every ascending list of positive integers that adds up to `n`."
            "partitions(3)" => "[[1, 1, 1], [1, 2], [3]]";
        Keys "keys(m)" "A map's keys, in sort order." "keys({2: 5, 1: 9})" => "[1, 2]";
        Values "values(m)" "A map's values in the order of its keys, or a grid's row by row."
            "values({2: 5, 1: 9})" => "[9, 5]";
    }
    Text {
        Str "str(x)" "The text that printing gives." "str(1 / 3) + \"!\"" => "1/3!";
        Join "join(xs, separator = \"\")" "The items' texts with `separator` between." "join(1..3, \"-\")" => "1-2-3";
    }
    Boards {
        Grid "grid(rows, cols?, fill = empty, key = {:})"
            "A grid of that size, from a list of rows, or from text. In text, `/` or a line end parts the rows, and \
             spaces and blank rows do not count, unless `key` names them. A character is looked up in `key`; failing that, `.` is `empty`, a \
             digit is an integer, and a letter is the declared symbol."
            "grid(\"1./.2\")[2, 2]" => "2";
        Cells "cells(rows, cols?)" "All cells of a board of that size, or of the board of a grid or of cells."
            "cells(1, 2)" => "{(1, 1), (1, 2)}";
        Where "where(g, v)" "The cells of a grid that hold `v`." "where(grid(\"10/01\"), 1)" => "{(1, 1), (2, 2)}";
        Row "row(g, i)" "The cells of row `i` of the board of a grid or of cells."
            "row(grid(2, 2), 2)" => "{(2, 1), (2, 2)}";
        Column "column(g, j)" "The cells of column `j`, likewise." "column(grid(2, 2), 2)" => "{(1, 2), (2, 2)}";
        Shift "shift(s, d)" "Moves each cell by `d`, and loses those that fall off."
            "shift(cells(1, 2), right)" => "{(1, 2)}";
        Slide "slide(from, d, through)" "Where repeated steps `d` lead from the set `from` while staying in `through`."
            "slide({(1, 1)}, right, cells(1, 3))" => "{(1, 2), (1, 3)}";
        Ray "ray(from, d, through)"
                "The same, and the first cell of the board that blocks each way: what a rook or a bishop attacks."
                "ray({(1, 1)}, right, where(grid(\"1.1.\"), empty))" => "{(1, 2), (1, 3)}";
            Neighbours "neighbours(s, steps = sides)" "The cells that one of the steps leads to from a cell of `s`."
                "neighbours(where(grid(\"10/00\"), 1))" => "{(1, 2), (2, 1)}";
            Flood "flood(from, through, steps = sides)"
            "The part of `through` that is connected to its cells in `from`. For a graph, give plain sets, and as \
             `steps` a map from each node to its neighbours."
            "flood({1}, {1..3}, {1: [2], 2: [1], 3: []})" => "{1, 2}";
        Regions "regions(s, steps = sides)" "The connected pieces, in the order of their first cells. Also for graphs."
            "regions(where(grid(\"101\"), 1))" => "[{(1, 1)}, {(1, 3)}]";
        Trim "trim(s)" "Pushes cells into the top left corner." "trim(where(grid(\"00/01\"), 1))" => "{(1, 1)}";
        HasLine "has_line(s, k)" "Whether `k` of the cells lie in a row, a column or a diagonal, without a gap."
            "has_line(cells(1, 3), 3)" => "true";
        Threats "threats(s, k)" "The other cells that would each complete such a line."
            "threats(where(grid(\"101\"), 1), 3)" => "{(1, 2)}";
        Mirror "mirror(g)" "Exchanges left and right in a grid or cells."
            "str(mirror(grid(\"12/34\")))" => "grid(\"21/43\")";
        Flip "flip(g)" "Exchanges top and bottom." "str(flip(grid(\"12/34\")))" => "grid(\"34/12\")";
        Transpose "transpose(g)" "Exchanges rows and columns." "str(transpose(grid(\"12/34\")))" => "grid(\"13/24\")";
        Rotate "rotate(g)" "Turns a quarter clockwise." "str(rotate(grid(\"12/34\")))" => "grid(\"31/42\")";
            Orientations "orientations(shape)"
                "The different ways to turn and mirror a grid, in sort order. Of a set of cells, they are plain sets that \
                 start in row 1 and column 1."
                "orientations({(5, 5), (5, 6)})" => "[{(1, 1), (1, 2)}, {(1, 1), (2, 1)}]";
    }
    Forms {
        Form "form(notation, rights?)"
            "The canonical form of a game in CGSuite's notation, or of the one with these options for Left and for Right."
            "form(\"{0,*|0}\")" => "^*";
        NimProduct "nim_product(a, b)" "Conway's product of two nimbers, as integers." "nim_product(2, 2)" => "3";
    }
    Graphs {
        PathGraph "path_graph(n)" "The nodes `1..n` in a row." "path_graph(3)" => "{1: [2], 2: [1, 3], 3: [2]}";
        CycleGraph "cycle_graph(n)" "The same in a ring." "cycle_graph(4)[1]" => "[2, 4]";
        CompleteGraph "complete_graph(n)" "Each of `1..n` joined to all others." "complete_graph(4)[2]" => "[1, 3, 4]";
        GridGraph "grid_graph(rows, cols)" "Pairs `(row, col)`, joined along the sides."
            "grid_graph(2, 3)[(1, 1)]" => "[(1, 2), (2, 1)]";
        Graphs "graphs(n)" "One graph on `1..n` of each isomorphism class, those with fewer edges first."
            "len(graphs(4))" => "11";
    };

    /// Those that need the interpreter itself. `Machine::run_primitive` gives their meaning.
    Primitive:
    Text {
        Print [Print] "print(...)" "Writes one line, with spaces between the arguments." "print(\"n is\", 3)" => "n is 3";
    }
    Chance {
        Random [Draw] "random(a, b)" "An integer of `a..b`, each as likely. It follows `--seed`."
            "random(1, 6) in 1..6" => "true";
        Shuffle [Draw] "shuffle(xs)" "The items in a random order. It follows `--seed`." "sort(shuffle(1..3))" => "[1, 2, 3]";
    }
    Boards {
        Other "other(player)" "In a game's rules, the opponent of `player`; Othello's `legal` uses it."
            "len(othello.legal(B))" => "4";
    }
    Queries {
        Misere "misere(p)" "The same position with the winner of every ending exchanged."
            "outcome(misere(nim(heaps = [1])))" => "loss";
        Parts "parts(p)" "The parts of a sum in sort order, or `[p]`." "len(parts(3 * kayles))" => "3";
    }
    Discovery {
        Octal "octal(code, NAMED)" "The octal game with that code, as a position with the field `n`."
            "grundy(octal(\"0.07\"), n = 0..5)" => "[0, 0, 1, 1, 2, 0]";
        MinimaxTree "minimax_tree(leaves, NAMED)"
            "A game whose tree is these nested lists of integers. Every number is MAX's, and MAX moves first."
            "value(minimax_tree([[5, 9], [3, 8]]))" => "5";
    };

    /// Those that the interpreter hands to its host. The engine's `queries::answer` gives their meaning.
    Query:
    Queries {
        Moves "moves(p)" "The legal moves, as records with `name`, `args`, `gain`, `part` and `to`."
            "moves(counting)" => "[say(1), say(2), say(3)]";
        Options "options(p)" "The different positions that the moves lead to."
            "options(subtraction(n = 3))" => "[subtraction(n = 2), subtraction(n = 0)]";
        After "after(p, ...)"
            "The position after some moves, or after a list of them. Give each as a move, as its text, or by arguments \
             that fit only one legal move."
            "after(multiply, 3, \"times(5)\")" => "multiply(n = 15)";
        IsOver "is_over(p)" "Whether play has ended." "is_over(multiply(n = 1000))" => "true";
        Outcome "outcome(p, SWEEP)" "`win`, `loss`, `draw` or `unknown` for the player to move."
            "outcome(multiply, n = 3..4)" => "[win, loss]";
        Value "value(p, SWEEP)" "The margin that the player to move can force in a scoring game, or a puzzle's greatest total of gains; else 1, 0 or -1."
            "value(othello(4))" => "-8";
        Remoteness "remoteness(p, SWEEP)"
            "How many moves are left if the winner is quick and the loser slow. `none` for a draw or a lost puzzle."
            "remoteness(counting)" => "13";
        Grundy "grundy(p, SWEEP)"
            "The Sprague-Grundy value, or an error that says why there is none. It is [Smith's](values.md#cycles) where \
             play can repeat, and the [misère one](values.md#misère-play) for `misere(p)`."
            "grundy(kayles, n = 0..4)" => "[0, 1, 2, 3, 1]";
        Losing "losing(p, SWEEP, only = none)" "The set of swept values, or tuples of them, that are lost."
            "losing(multiply, n = 1..999)" => "{4..6, 56..111}";
        Winning "winning(p, SWEEP, only = none)" "The same for those that are won."
            "winning(multiply, n = 1..999)" => "{1..3, 7..55, 112..999}";
        Table "table(p, ..., SWEEP, only = none)"
            "Grundy values if the game has them, else scores or outcomes. With a function after `p`, such as `canonical`, \
             what that gives for each position. It prints as bands or as a matrix."
            "table(wythoff, a = 0..3, b = 0..3)[2, 3]" => "5";
        Best "best(p, fastest = false)"
            "The moves that keep the value. With `fastest` they keep the remoteness too, which winning needs where \
             play can go round in circles."
            "best(nim)" => "[take(1, 2)]";
        BestLine "best_line(p)" "Perfect play by both sides, until the end or a repetition. Ties go to the first move."
            "best_line(counting(5))" => "[say(1), say(3), say(1)]";
        Solve "solve(p)"
            "A report with `outcome`, `value`, `grundy`, `best`, `method`, `claims`, `nodes` and `seconds`."
            "solve(nim).grundy" => "2";
        Reachable "reachable(p, symmetric = false)"
            "Every position that play can reach, nearest first. With `symmetric`, only the first of each class."
            "len(reachable(counting))" => "26";
        Layers "layers(p, depth = none, symmetric = false)" "How many of those positions are 0, 1, 2, ... moves away."
            "layers(connect_four, 3)" => "[1, 7, 49, 238]";
        Perft "perft(p, depth)" "How many sequences of exactly `depth` moves there are." "perft(othello, 3)" => "56";
        Census "census(p)"
            "Counts the whole tree: `nodes`, `leaves`, and the `wins`, `losses` and `draws` of the player to move at `p`."
            "census(queens).wins" => "92";
        EstimateSize "estimate_size(p, samples = 100_000, depth = none)"
            "The same tree's `nodes` and `leaves` as estimated from random plays, with the relative standard `error` of \
             the nodes. Plays stop at `depth`, which a game with cycles needs. It follows `--seed`."
            "round(estimate_size(tictactoe, depth = 2).leaves)" => "72";
        Solutions "solutions(p)" "The goal positions of a puzzle, in sort order."
            "solutions(queens(4))[1].placed" => "[2, 4, 1, 3]";
        Shortest "shortest(p)" "The fewest moves that solve a puzzle, or `none`." "shortest(queens(3))" => "none";
        Lines "lines(p, limit = none)" "The solutions of a puzzle as lists of moves that repeat no position."
            "len(lines(queens(6)))" => "4";
        Tree "tree(p, depth = none, prune = false)"
            "The MAX/MIN tree, with one child for each option. With `prune`, what a plain depth-first search skips is \
             marked as cut. `.nodes` counts the rest. A tree with a depth backs up `estimate` if it cannot be solved at once."
            "tree(counting(5)).nodes" => "28";
    }
    Sorts {
        Trace [Draw] "trace(f, items, ..., NAMED)"
            "Runs `f(items, ...)` and watches it. The record prints as the steps and the recursion tree, and has \
             `items`, `result`, `comparisons`, `swaps`, `writes`, `calls`, `depth`, `stable`, `halts`, `error` and \
             `tree`."
            "trace(insertion_sort, [3, 1, 2]).comparisons" => "3";
        Counterexample [Draw] "counterexample(f, n, samples = none)"
            "The first list of up to `n` items that `f` fails on for some draws, or `none`. To fail is to leave the \
             list unsorted, lose an item, meet an error or not halt. With `samples`, it tries so many random lists, and \
             shrinks one that fails."
            "counterexample(last_pivot, 4)" => "[1, 2]";
        Cost [Draw] "cost(f, n?, samples = none, items?)"
            "Exact figures over every order of `1..n`, or for one list, and over all draws: `mean`, `min` and `max` \
             comparisons, `mean_swaps`, `mean_writes`, `worst` and `compared`. With `samples`, estimates."
            "cost(lomuto, 3).mean" => "8/3";
    }
    Discovery {
        Classes "classes(positions, SWEEP, only = none)"
            "Groups the positions whose `losing` sets are equal, in order of first appearance."
            "len(classes([subtraction({1, k}) for k in 2..5], n = 0..50))" => "3";
        Refute "refute(p, claim, SWEEP, only = none)"
            "The first point where `claim`, a function of the swept names, is wrong, or `none`. A bool claims that the \
             position is lost, and an integer claims its Grundy value or score."
            "refute(subtraction, fn(n) = n % 7 == 0, n = 0..99)" => "2";
        Theorem "theorem(p, claim?, SWEEP, only = none)"
            "Decides such a claim for a sweep that may have no end, as in `n = 0..inf`. Without one it looks for the lost \
             points. It has `holds`, `why`, `counterexample`, `text`, `test` and `automaton`."
            "theorem(subtraction, fn(n) = n % 7 in {0, 2}, n = 0..inf).holds" => "true";
        Period "period(p, ..., SWEEP)"
            "The least period along one name of what `table` gives, or of a list: `start`, `length`, \
             `saltus`, whether a theorem has `proved` it, and what it is `of`. `none` if there is none."
            "period(kayles, n = 0..200).length" => "12";
        Guess "guess(p, SWEEP, only = none)"
            "Short conjectures for which points are lost, or for the items of a list, the best first. Each has its `text`, \
             as `test` a claim for `refute`, and whether it is `proved`."
            "guess(subtraction, n = 0..100)[1].text" => "n % 7 in {0, 2}";
        GuessGrundy "guess_grundy(p, SWEEP, only = none)" "The same for Grundy values, or for the scores of a scoring game."
            "guess_grundy(subtraction({1..3}), n = 0..50)[1].text" => "n % 4";
        Plot "plot(p, SWEEP, only = none)"
            "A picture of the values along one name or two. It also takes a table, or a collection of numbers, of pairs or \
             of rows, or several of those by name. Its options are `title`, `x_label`, `y_label`, `log` and `curve`."
            "plot(wythoff, a = 0..9, b = 0..9).points" => "100";
    }
    Forms {
        Canonical "canonical(p, SWEEP)" "The canonical form of a position that could be summed, whoever is to move."
            "canonical(domineering(2, 3))" => "{2|-1/2}";
        OutcomeClass "outcome_class(x)" "Who wins: `\"L\"`, `\"R\"`, the `\"N\"`ext player or the `\"P\"`revious one."
            "outcome_class(domineering(2, 4))" => "R";
        Temperature "temperature(x)" "What a move is worth: the tax at which nobody wants to make one. A number's is below 0."
            "temperature(form(\"{3|1}\"))" => "1";
        Mean "mean(x)" "What each of many copies is worth." "mean(form(\"{3|1}\"))" => "2";
        AtomicWeight "atomic_weight(x)" "About how many ups an infinitesimal is worth." "atomic_weight(form(\"^^*\"))" => "2";
        Thermograph "thermograph(x)" "A plot of both stops as moves are taxed, with `temperature` and `mean` as fields."
            "thermograph(form(\"+-2\")).temperature" => "2";
        LeftOptions "left_options(x)" "Left's options in the canonical form, in sort order." "left_options(form(\"^*\"))" => "[*, 0]";
        RightOptions "right_options(x)" "Right's." "right_options(1 / 2)" => "[1]";
        LeftStop "left_stop(x)" "The number that play reaches when Left starts." "left_stop(form(\"{3||2|1}\"))" => "3";
        RightStop "right_stop(x)" "And when Right does." "right_stop(form(\"{3||2|1}\"))" => "2";
        Birthday "birthday(x)" "The height of the canonical form's tree." "birthday(3 / 4)" => "3";
        Reduced "reduced(x)" "The simplest form that differs from it by an infinitesimal." "reduced(form(\"{2*|1^}\"))" => "{2|1}";
        Cool "cool(x, t)" "With a tax of `t` on every move. `t` is a number above -1." "cool(form(\"{3|1}\"), 1)" => "2*";
        Heat "heat(x, t)" "With a bonus of `t` for every move until a number is reached." "heat(form(\"*\"), 1)" => "+-1";
        Overheat "overheat(x, s, t)" "The same until an integer is reached, which counts as so many copies of `s`."
            "overheat(1 / 2, 1, 1)" => "{1|0}";
        Norton "norton(x, unit)" "Norton's product, which extends whole multiples of `unit` to any game."
            "norton(2, form(\"^\"))" => "^^";
        OrdinalSum "ordinal_sum(x, y)" "A move in `x` takes `y` away. A position `x` has its own moves, and a form those of its canonical form." "ordinal_sum(1, -1)" => "1/2";
        Onside "onside(x)" "What a loopy game is worth if Left wins endless play." "onside(form(\"dud\"))" => "on";
        Offside "offside(x)" "And if Right does." "offside(form(\"dud\"))" => "off";
    }
    Misere {
        Genus "genus(p, SWEEP)" "As text: the Grundy value, and the misère ones beside 0, 1, 2, ... Nim heaps of 2."
            "genus(kayles(n = 5))" => "4^146";
        MisereQuotient "misere_quotient(p, SWEEP)"
            "The monoid that gives the misère outcome of every sum of the swept heaps: its `order`, `presentation`, \
             `generators`, `relations`, `lost` elements, the heaps' `elements`, and whether it is `proved` for all larger heaps."
            "misere_quotient(octal(\"0.123\"), n = 1..40).order" => "20";
    }
    Files {
        Save [Print] "save(x, path, style = \"compact\", blank = false)"
            "Writes a file, whole or not at all, in the format that its extension names. A tree's picture may be \
             `\"full\"`, or `blank` for a worksheet."
            "for path in [\"x.b\"] { save(1..3, path); print(load(path)) }" => "{1: 1, 2: 2, 3: 3}";
        Load [Print] "load(path, decimal = none, separator = none)"
            "Reads `.json` as values, `.csv` as a list of rows, and an OEIS `.b` file as a map. `decimal` and \
             `separator` settle what a CSV file leaves open."
            "for path in [\"x.csv\"] { save([[1, 2]], path); print(load(path)) }" => "[[1, 2]]";
        Prove [Print] "prove(p, path)" "Writes a proof of the outcome or score of `p` for `hissho verify`, and gives that result. It also takes a theorem or a proved period."
            "prove(tictactoe, \"x.proof\")" => "draw";
        Tabulate [Print] "tabulate(p, directory)"
            "Solves every position that `p` reaches into the directory, going on from what is there. Later queries use it."
            "tabulate(tictactoe, \"x\").positions" => "5478";
    };
}
