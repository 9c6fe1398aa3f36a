//! What people write out of habit from Python, C and Mathematica, and what to write instead.

const COMMENT: &str = "a comment starts with `#`";
const CHOICE: &str = "a choice of values is written `if c { a } else { b }`";
const BLOCK: &str = "a block is written in braces: `{ ... }`";
const FUNCTION: &str = "a function is declared with `fn`, as in `fn f(x) = x + 1`";
const DECLARATION: &str = "a name needs no type: write `let x = ...`, or `var x = ...` if it changes";
const SWAP: &str = "two places are exchanged by `swap A[i], A[j]`";
const FLOAT: &str = "a float has digits on both sides of its point, as in `0.5` or `1.0e6`";
const LOOP: &str = "a loop is written `for i in 1..n { ... }`";
pub const CHANCE: &str = "chance is out of scope: Hissho solves games without dice or hidden cards; \
    a deal that both players see can be drawn in a parameter's default";

/// Names that mean nothing here, whether the parser or the checker is the first to trip on them.
const WORDS: &[(&[&str], &str)] = &[
    (&["elif", "elsif", "elseif", "switch", "match", "case", "Which"], "write `else if`"),
    (&["def", "function", "func", "void", "Function"], FUNCTION),
    (&["lambda"], "a function without a name is written `fn(x) = x + 1`"),
    (&["int", "long", "double", "bool", "char", "auto", "unsigned", "const"], DECLARATION),
    (&["True", "TRUE"], "write `true`"),
    (&["False", "FALSE"], "write `false`"),
    (&["None", "null", "nil", "Null", "NULL"], "write `none`"),
    (&["Mod", "mod"], "the remainder is written `a % b`"),
    (&["Quotient", "div"], "division that rounds down is written `a // b`"),
    (&["pow", "Power"], "a power is written `a ** b`"),
    (&["BitXor", "Xor"], "write `a xor b`"),
    (&["And", "AND"], "write `a and b`"),
    (&["Or", "OR"], "write `a or b`"),
    (&["Not", "NOT"], "write `not a`"),
    (&["is"], "write `==` or `!=`"),
    (&["If", "then"], CHOICE),
    (&["Do", "For", "foreach"], LOOP),
    (&["While", "do", "until", "repeat"], "a loop is written `while c { ... }`, or `do { ... } while c`"),
    (&["dice", "die", "chance", "probability"], CHANCE),
    (&["Table", "Map", "map"], "a list is built by `[f(x) for x in xs]`"),
    (&["Select", "filter"], "items are picked by `[x for x in xs if c]`"),
    (&["Range", "xrange"], "a range is written `1..n`, and holds both ends"),
    (&["MemberQ", "contains"], "write `x in xs`"),
    (&["append", "push", "Append", "AppendTo"], "a list grows by `xs += [x]`"),
    (&["pop", "remove", "Delete"], "`without(xs, i)` gives the list without one item"),
    (&["add"], "a set grows by `s |= {x}`"),
    (&["copy", "deepcopy"], "every value is copied when it is assigned, so just write `var ys = xs`"),
    (&["sorted"], "write `sort`"),
    (&["reversed"], "write `reverse`"),
    (&["Length", "length", "size", "sizeof"], "write `len(xs)`"),
    (&["Total"], "write `sum(xs)`"),
    (&["PrimeQ"], "write `is_prime(n)`"),
    (&["printf", "println", "puts", "cout"], "write `print(...)`"),
    (&["randint", "rand", "RandomInteger"], "write `random(a, b)`"),
    (&["import", "include", "require_once"], "another file is brought in by `use name` or `use \"path.game\"`"),
    (&["class", "struct"], "a game is declared with `game name { ... }`"),
    (&["self", "this"], "a game's fields are read by their bare names"),
    (&["math"], "`sqrt`, `gcd` and the like are built in, and need no prefix"),
    (&["exit", "quit"], "the REPL is left by `:quit`"),
    (&["help"], "the REPL has `:help`"),
    (&["pass"], "a block may be empty: `{ }`"),
    (&["_"], "`_` throws a value away, so it cannot be read"),
];

/// A longer sign comes before one that it starts with.
const SIGNS: &[(&[&str], &str)] = &[
    (&["^"], "write `**` for a power, or `xor` for exclusive or"),
    (&["&&", "∧"], "write `and`"),
    (&["||", "∨"], "write `or`"),
    (&["===", "!==", "=!=", "<>"], "write `==` or `!=`"),
    (&["++"], "write `x += 1`"),
    (&["--"], "write `x -= 1`"),
    (&["=<"], "write `<=`"),
    (&[":="], "write `let x = ...` for a constant, or `fn f(x) = ...` for a function"),
    (&["->", "→"], "a rule's result follows `=>`, and a function names no type for its result"),
    (&["/*", "(*", "//"], COMMENT),
    (&["·", "⋅"], "write `*`"),
    (&["ー", "—"], "this looks like a minus but is none: write `-`"),
    (&["...", "…", "〜", "~"], "a range is written with two dots: `1..n`"),
    (&["!", "¬"], "write `not c`, or `factorial(n)`"),
    (&["?"], CHOICE),
    (&["∈"], "write `in`"),
    (&["²", "³"], "a power is written `a ** 2`"),
    (&["「", "」", "『", "』", "【", "】"], "this could be a quote or a bracket: write `\"`, or `[` and `]`"),
    (&["。"], "write `.`"),
    (&["\0"], "the file holds zero bytes, as UTF-32 and programs do; save it as UTF-8"),
];

pub fn of_word(word: &str) -> Option<&'static str> {
    WORDS.iter().find(|row| row.0.contains(&word)).map(|row| row.1)
}

/// The foreign sign that `text` starts with.
pub fn of_sign(text: &str) -> Option<(&'static str, &'static str)> {
    SIGNS.iter().find_map(|(signs, hint)| Some((*signs.iter().find(|sign| text.starts_with(**sign))?, *hint)))
}

/// For a token that is out of place where the line so far is `before`.
pub fn in_context(before: &str, token: &str) -> Option<&'static str> {
    let is_in_index = before.rfind('[') > before.rfind(']');
    let line = before.trim();
    // The statement so far.
    let before = line.rsplit(['{', ';']).next().unwrap_or(line).trim();
    let opener = before.split([' ', '(']).next().unwrap_or("");
    let is_word = token.starts_with(char::is_alphabetic);
    let follows_digit = before.ends_with(|it: char| it.is_ascii_digit());
    Some(match token {
        "," if opener == "for" && !before.contains('(') => "several names take parentheses: `for (i, x) in ...`",
        _ if opener == "for" && (token == "=" || before[3..].trim_start().starts_with('(')) => LOOP,
        _ if opener == "swap" && before.ends_with(')') => SWAP,
        "," if before.ends_with(']') && !before.contains(['=', '(']) => SWAP,
        "," if opener == "state" => "each field has a `state` of its own",
        "." if opener == "use" => "write `use name` for the library, or `use \"path.game\"` for a file",
        "." if !before.ends_with(|it: char| it.is_alphanumeric() || ")]".contains(it)) && !line.is_empty() => FLOAT,
        _ if token.starts_with(|it: char| it.is_ascii_digit()) && token.contains(['e', 'E']) => FLOAT,
        "let" | "var" if line.trim_end_matches([' ', '{']).ends_with('=') => {
            "after `=`, braces make a set: drop the `=`"
        }
        "if" => CHOICE,
        "=" => "write `==` to compare",
        "=>" if !["terminal", "stuck", "known", "assume", "goal"].contains(&opener) => "write `>=` to compare",
        ":" if line.is_empty() => "commands such as `:tree` belong to the REPL; a script calls `tree(p)`",
        ":" if opener == "fn" && !before.contains(')') => "a parameter has no type",
        ":" if is_in_index => "a slice is written `xs[i..j]`, and holds both ends",
        ":" => BLOCK,
        "" if opener == "game" || opener == "puzzle" => "add `{` and the rules; in the REPL it must be on this line",
        _ if is_word && before.contains("//") => COMMENT,
        _ if is_word && follows_digit => "a product is written with `*`, and a statement ends with its line or `;`",
        _ if before == "print" => "write `print(...)`",
        _ => return None,
    })
}
