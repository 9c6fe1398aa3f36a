//! Files as people save and type them give the clean file's answer.

use crate::support::with_input;

const CLEAN: &str = "\
# café 表ソ
game がm(take = {1..3}) {
  symbols é
  state n = 12
  move été(k in take) if k <= n and n >= 1 and k != 0 { n = n - k * 1 }
}
print('a', \"b\", f\"{outcome(がm)}\", grid(\"é.\")[1, 1], after(がm, \"été(2)\").n)
";
const ANSWER: &str = "a b loss é 10\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

/// Changes the rules, but not the last line, which has the strings.
fn typed(changes: &[(&str, &str)]) -> Vec<u8> {
    let (rules, last) = CLEAN.split_at(CLEAN.find("print").expect("the script prints"));
    (changes.iter().fold(rules.to_owned(), |text, (from, to)| text.replace(from, to)) + last).into()
}

#[test]
fn every_way_to_save_or_type_it_gives_the_same_answer() {
    let marked = format!("\u{feff}{CLEAN}");
    let with_comment = |comment: &[u8]| [comment, b"\n", CLEAN.as_bytes()].concat();
    let files: [(&str, Vec<u8>); 17] = [
        ("byte-order mark", marked.clone().into()),
        ("CRLF", CLEAN.replace('\n', "\r\n").into()),
        ("CR", CLEAN.replace('\n', "\r").into()),
        ("tabs", CLEAN.replace(' ', "\t").into()),
        ("no last line end", CLEAN.trim_end().into()),
        ("UTF-16LE", utf16(&marked.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16BE", utf16(&marked, u16::to_be_bytes)),
        ("no-break spaces", CLEAN.replace(' ', "\u{a0}").into()),
        ("full-width spaces", CLEAN.replace(' ', "\u{3000}").into()),
        (
            "full-width",
            typed(&[("1", "１"), ("(", "（"), (")", "）"), ("{", "｛"), ("}", "｝"), ("=", "＝"), ("#", "＃")]),
        ),
        ("decomposed", CLEAN.replace('é', "e\u{301}").replace('が', "か\u{3099}").into()),
        ("half decomposed", typed(&[("é", "e\u{301}"), ("が", "か\u{3099}")])),
        (
            "curly quotes",
            CLEAN.replace("'a'", "‘a’").replace("(\"", "(“").replace(" \"", " “").replace('"', "”").into(),
        ),
        ("signs", typed(&[("<=", "≤"), (">=", "≥"), ("!=", "≠"), ("*", "×"), ("-", "−")])),
        ("zero-width spaces", typed(&[("take", "ta\u{200b}ke")])),
        ("a comment in Shift-JIS", with_comment(b"# \x95\x5c\x83\x5c\x83\x7b")),
        ("a comment in Latin-1", with_comment(b"# d\xe9j\xe0 \xab vu \xbb")),
    ];
    for (way, bytes) in files {
        let ran = with_input(&["run", "-"], bytes);
        assert_eq!((ran.out.as_str(), ran.err.as_str()), (ANSWER, ""), "{way}");
    }
}

#[test]
fn a_file_may_end_in_spaces_or_a_comment_without_a_line_end() {
    for ending in ["\n# the end", "\n\n  ", ";\t", " # the end"] {
        assert_eq!(with_input(&["run", "-"], format!("6 * 7{ending}")).succeeds().out, "42\n", "{ending:?}");
    }
}

#[test]
fn strings_keep_what_was_typed() {
    let contents = "１ ≤\u{a0}（e\u{301}） ＃ ‘×’";
    let ran = with_input(&["run", "-"], format!("\"“{contents}”\"\n“{contents}”\nf“{{１ × ２}}{contents}”\n"));
    assert_eq!(ran.out, format!("“{contents}”\n{contents}\n2{contents}\n"));
}

#[test]
fn what_is_ambiguous_names_its_cause() {
    let files: [(&[u8], &str); 6] = [
        (b"1\n\"caf\xe9\"\n", "not UTF-8"),
        (b"1\nlet \x95\x5c = 1\n", "not UTF-8"),
        ("1\n\"a”\n".as_bytes(), "curly quote"),
        ("1\n‘it’s’ + ‘’’\n".as_bytes(), "curly quote"),
        ("1\n「1」\n".as_bytes(), "a quote or a bracket"),
        ("1\n3²\n".as_bytes(), "**"),
    ];
    for (bytes, cause) in files {
        let ran = with_input(&["run", "-"], bytes);
        assert!(ran.code == 2 && ran.err.contains(cause) && ran.err.contains("<stdin>:2:"), "{}", ran.err);
    }
    with_input(&["run", "-"], utf16(CLEAN, u16::to_le_bytes)).fails(2, "byte-order mark");
    assert!(with_input(&["run", "-"], b"\xff\xfe\0\x001\0\0\0").err.contains("UTF-32"));
}

#[test]
fn an_error_points_into_the_text_as_it_was_typed() {
    let ran = with_input(&["run", "-"], "１ ≤ ２ ≠ oops");
    assert!(ran.err.contains("<stdin>:1:9") && ran.err.contains("１ ≤ ２ ≠ oops"), "{}", ran.err);
}
