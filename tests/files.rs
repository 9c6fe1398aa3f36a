//! `save` and `load`. The ignored tests need Graphviz, LaTeX and Chromium; `.ci/run` installs those and runs them.

use std::path::Path;
use std::process::Command;

use tempfile::{TempDir, tempdir};

use crate::support::{Ran, assert_fits, in_folder};

/// Its text means something in every format.
const HOSTILE: &str = r#"
game 王_の {
  state n = 2
  move take_é(k in ["]<b>&amp;\"\\N", "%$#_{~^"][1..n]) { n -= 1 }
  show f"</title><script>document.title='run'</script>\n\\input{{/no}} {n}"
}
let cells = [["=1+1", "+A1", "-A1", "@A1", "＝1", "'=x"], ["a,b;c", "say \"hi\"", "two\nlines", "[*] \\ & 王", -3, -1.5]]
"#;

fn run(folder: &TempDir, script: &str) -> Ran {
    in_folder(folder.path(), &["run", "-"], script)
}

fn saved(script: &str) -> TempDir {
    let folder = tempdir().expect("there is a place for files");
    let ran = run(&folder, script);
    assert_eq!(ran.code, 0, "{}", ran.err);
    folder
}

fn text(folder: &TempDir, name: &str) -> String {
    std::fs::read_to_string(folder.path().join(name)).expect("it was saved")
}

fn loaded(name: &str, bytes: &[u8]) -> Ran {
    let folder = tempdir().expect("there is a place for files");
    std::fs::write(folder.path().join(name), bytes).expect("it can be written");
    run(&folder, &format!("load(\"{name}\")"))
}

fn tool(folder: &Path, program: &str, arguments: &[&str]) -> String {
    let ran = Command::new(program).args(arguments).current_dir(folder).output().expect("it is installed");
    let [out, err] = [&ran.stdout, &ran.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    assert!(ran.status.success(), "{out}{err}");
    out
}

#[test]
fn tables_are_saved_in_each_format() {
    let folder = saved(
        "use wythoff; use coins\n\
         for e in ['csv', 'tex', 'json', 'txt'] { save(table(wythoff, a = 0..1, b = 0..2), f'w.{e}') }\n\
         save(table(kayles, n = 0..3), 'k.b'); save(table(kayles, n = 0..3), 'k.CSV'); save({5, 2 ** 70}, 's.b')",
    );
    assert_eq!(text(&folder, "w.csv"), "a \\ b,0,1,2\n0,0,1,2\n1,1,2,0\n");
    assert_eq!(text(&folder, "k.CSV"), "n,grundy\n0,0\n1,1\n2,2\n3,3\n");
    assert_eq!(text(&folder, "k.b"), "0 0\n1 1\n2 2\n3 3\n");
    assert_eq!(text(&folder, "s.b"), "1 5\n2 1180591620717411303424\n");
    insta::assert_snapshot!(["w.tex", "w.json", "w.txt"].map(|name| text(&folder, name)).join("\n"));
}

#[test]
fn no_cell_becomes_a_formula_and_all_read_back() {
    let folder = saved(&format!(
        "{HOSTILE}for e in ['csv', 'json'] {{ save(cells, f'c.{{e}}'); assert load(f'c.{{e}}') == cells }}"
    ));
    assert!(text(&folder, "c.csv").starts_with("\u{feff}'=1+1,'+A1,'-A1,'@A1,'＝1,''=x\n"));
    assert!(text(&folder, "c.csv").ends_with(",-3,-1.5\n"));
}

#[test]
fn files_are_read_as_people_save_them() {
    let utf16: Vec<u8> = "\u{feff}n\tv\r\n1\t2.5\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let tables: [&[u8]; 6] = [
        b"n,v\n1,2.5",
        b"\xef\xbb\xbfn;v\r\n\r\n1;2,5\r\n;\r\n",
        b"sep=;\rn;v\r1;2,5\r",
        b"\"n\",\"v\"\n\"1\", 2.5 \n,\n",
        "n,v\n１,2.5\n".as_bytes(),
        &utf16,
    ];
    for bytes in tables {
        assert_eq!(loaded("t.csv", bytes).out, "[[\"n\", \"v\"], [1, 2.5]]\n", "{bytes:?}");
    }
    assert_eq!(loaded("t.csv", b"007,,TRUE,loss,1e3,nan").out, "[[\"007\", none, true, loss, 1000.0, \"nan\"]]\n");
    for name in ["t.b", "b000045.txt"] {
        assert_eq!(loaded(name, b"\xef\xbb\xbf# caf\xe9\r\n\r\n0\t1\r\n 1  -2 # ok\r\n").out, "{0: 1, 1: -2}\n");
    }
    let json = b"\xef\xbb\xbf{\"a\": [1.0, null, 123456789012345678901234567890]}\r\n";
    assert_eq!(loaded("t.json", json).out, "{\"a\": [1.0, none, 123456789012345678901234567890]}\n");
    assert_eq!(loaded("t.json", b"1\n[2]\n").out, "[1, [2]]\n");
}

#[test]
fn numbers_are_read_by_the_marks_that_the_file_shows() {
    let tables = [
        "2.048;0,5\n1.048.576;-1,25",
        "2,048;0.5\n1,048,576;-1.25",
        "2.048\t0,5\n1\u{a0}048\u{a0}576\t-1,25",
        "\"2,048\",0.5\n\"10,48,576\",-1.25",
        "\"sep=|\"\n2048|0,5\n1'048'576|-1,25",
    ];
    for table in tables {
        assert_eq!(loaded("t.csv", table.as_bytes()).out, "[[2048, 0.5], [1048576, -1.25]]\n", "{table}");
    }
    assert_eq!(loaded("t.csv", b"1,5;2,5\n3,5;4,5").out, "[[1.5, 2.5], [3.5, 4.5]]\n");
    assert_eq!(loaded("t.csv", b"1,2.048\n2,x; y").out, "[[1, 2.048], [2, \"x; y\"]]\n");
}

#[test]
fn a_number_that_the_file_leaves_open_is_refused_until_it_is_settled() {
    let cases = [
        ("n;v\n3;2.048", "[[\"n\", \"v\"], [3, 2048]]"),
        ("2.048\n4.096", "[[2048], [4096]]"),
        ("Wert\n0,5\n1,5", "[[\"Wert\"], [0.5], [1.5]]"),
        ("1,\"0,5\",2.048", "[[1, 0.5, 2048]]"),
    ];
    for (table, rows) in cases {
        let folder = tempdir().unwrap();
        std::fs::write(folder.path().join("t.csv"), table).unwrap();
        run(&folder, "load('t.csv')").fails(2, "decimal = ");
        assert_eq!(run(&folder, "load('t.csv', decimal = ',')").out.trim_end(), rows);
    }
}

#[test]
fn old_encodings_are_read() {
    let tables = [
        (encoding_rs::SHIFT_JIS, "山の大きさ,結果\n1,先手の勝ち"),
        (encoding_rs::WINDOWS_1252, "Höhe,Ergebnis für Weiß\n1,größer als zwölf"),
        (encoding_rs::WINDOWS_1251, "размер кучи,итог\n1,выигрывает первый"),
    ];
    for (encoding, table) in tables {
        assert_eq!(loaded("t.csv", &encoding.encode(table).0).succeeds().out, loaded("t.csv", table.as_bytes()).out);
    }
}

#[test]
fn what_is_saved_as_csv_loads_back_equal() {
    let script = r#"
        let values = [none, 1, -7, 10 ** 20, -(10 ** 20), 1 / 2, -7 / 3, 2.048, 0.125, 1.0e30, inf, -inf, true, win,
          "", " ", "12", "007", "1/2", "'1/2", "1,5", "1;2", "2.048", "true", "win", "none", "[]", "sep=;", "'tis", "石", "a b"]
        let tables = [[[v] for v in values], [values], [["title"], [1, 5], [], [none, none]]] + [[[v], [v]] for v in values]
        for rows in tables + [[[v, v], [1, v]] for v in values] {
          save(rows, "t.csv")
          assert str(load("t.csv")) == str(rows)
        }
        save([[1 / 2, 10 ** 20, "石"]], "t.csv")
        save([1, 1, 2], "b000045.txt")"#;
    let folder = saved(script);
    assert_eq!(text(&folder, "t.csv"), "\u{feff}'1/2,'100000000000000000000,石\n");
    assert_eq!(text(&folder, "b000045.txt"), "1 1\n2 1\n3 2\n");
}

#[cfg(unix)]
#[test]
fn no_writer_replaces_a_pipe_or_a_link_and_prove_replaces_only_a_proof() {
    use std::os::unix::fs::{FileTypeExt, symlink};
    let folder = saved("save([1], 'mine.txt')");
    let path = |name: &str| folder.path().join(name);
    tool(folder.path(), "mkfifo", &["pipe.txt"]);
    symlink("nowhere", path("loose.txt")).unwrap();
    symlink("mine.txt", path("link.txt")).unwrap();
    for writer in ["save(1", "prove(nim"] {
        run(&folder, &format!("use nim; {writer}, 'pipe.txt')")).fails(2, "a pipe");
        run(&folder, &format!("use nim; {writer}, 'loose.txt')")).fails(2, "leads nowhere");
    }
    for name in ["mine.txt", "link.txt"] {
        run(&folder, &format!("use nim; prove(nim, '{name}')")).fails(2, "is not a proof");
    }
    std::fs::create_dir(path("db")).unwrap();
    symlink("../mine.txt", path("db/shard-0.manifest.new")).unwrap();
    run(&folder, "use nim; tabulate(nim, 'db')").fails(2, "not a plain file");
    run(&folder, "use nim; prove(nim, 'a.proof'); prove(misere(nim), 'a.proof')").succeeds();

    assert_eq!(text(&folder, "mine.txt"), "[1]\n");
    assert!(path("pipe.txt").metadata().unwrap().file_type().is_fifo() && path("loose.txt").is_symlink());
    assert_eq!(folder.path().read_dir().unwrap().count(), 6);
}

#[test]
fn a_file_that_cannot_be_read_is_refused_with_the_cause() {
    let deep = ["[".repeat(100_000), "]".repeat(100_000)].concat();
    let cases: [(&str, &[u8], i32, &str); 9] = [
        ("t.csv", b"\xef\xbb\xbfa,b\ncaf\xe9,1", 2, "is not UTF-8"),
        ("t.csv", b"a,b\n\"open,1\n2,3", 2, "a quote in row 2 is never closed"),
        ("t.b", b"1 2\n1 3", 2, "line 2 gives the index 1 again"),
        ("t.b", b"1 2\n<html>", 2, "line 2 is not an index and a term"),
        ("t.json", b"{\"a\": 1, \"a\": 2}", 2, "stands twice"),
        ("t.json", b"[1,\n2,]", 2, "line 2"),
        ("t.json", b"", 2, "empty"),
        ("t.json", deep.as_bytes(), 3, "nests deeper"),
        ("t.xlsx", b"PK", 2, ".json, .csv, .b"),
    ];
    for (name, bytes, code, cause) in cases {
        let ran = loaded(name, bytes);
        assert!(ran.code == code && ran.err.contains(cause), "{cause}: {}", ran.err);
        assert_fits(&ran.err);
    }
}

#[cfg(unix)]
#[test]
fn a_file_is_replaced_whole_or_not_at_all() {
    let folder = saved("save([1], 'old.b')");
    std::os::unix::fs::symlink("old.b", folder.path().join("link.b")).unwrap();
    std::fs::create_dir(folder.path().join("folder.b")).unwrap();
    for script in ["save([2, 'x'], 'old.b')", "save([2], 'folder.b')", "save([2], 'no/new.b')"] {
        assert_eq!(run(&folder, script).code, 2);
    }
    // The write itself fails part of the way, as on a full disk.
    let script =
        format!("trap '' XFSZ; ulimit -f 1; ! {} eval 'save(1..9999, \"old.b\")'", env!("CARGO_BIN_EXE_hissho"));
    tool(folder.path(), "sh", &["-c", &script]);
    assert_eq!((text(&folder, "old.b").as_str(), folder.path().read_dir().unwrap().count()), ("1 1\n", 3));
    run(&folder, "save([7], 'link.b')");
    assert!(text(&folder, "old.b") == "1 7\n" && folder.path().join("link.b").is_symlink());
}

#[test]
fn a_million_points_of_noise_are_under_two_megabytes() {
    let folder = saved("save(plot([[random(0, 999) for _ in 1..1000] for _ in 1..1000]), 'map.svg')");
    assert!((1_000_000..2_000_000).contains(&text(&folder, "map.svg").len()));
}

#[test]
fn the_colours_of_a_plot_keep_their_order_in_grey() {
    let folder = saved("save(plot([[k] for k in 1..10]), 'map.png')");
    let file = std::io::BufReader::new(std::fs::File::open(folder.path().join("map.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    let row = pixels[frame.line_size * (frame.height as usize / 2 + 9)..][..frame.line_size].as_chunks::<4>().0;
    let bands = row.chunk_by(|a, b| a == b).filter(|band| band.len() >= 100 && band[0] != [255; 4]);
    let greys: Vec<_> = bands
        .map(|band| band[0].iter().zip([0.299, 0.587, 0.114]).map(|(&it, weight)| f64::from(it) * weight).sum::<f64>())
        .collect();
    assert!(greys.len() == 10 && greys.windows(2).all(|pair| pair[0] + 10.0 < pair[1]), "{greys:?}");
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_the_whole_tree_with_its_text() {
    let folder = saved(&format!("{HOSTILE}use counting; save(tree(王_の), 'h.dot'); save(tree(counting(8)), 'c.dot')"));
    // Counting to n has 1 + the nodes of the three smaller games: 1, 2, 4, 8, 15, 28, 52, 96, 177.
    assert_eq!(tool(folder.path(), "dot", &["-Tplain", "c.dot"]).matches("\nnode ").count(), 177);
    let drawn = tool(folder.path(), "dot", &["-Tsvg", "h.dot"]);
    assert!(
        drawn.contains("&lt;b&gt;&amp;amp;") && drawn.contains("\\input{/no} 1") && !drawn.contains("<script>"),
        "{drawn}"
    );
}

#[test]
#[ignore = "needs LaTeX"]
fn latex_takes_trees_and_tables() {
    let folder = saved(&format!(
        "{HOSTILE}use tictactoe; use quicksort; use wythoff\n\
         save(tree(王_の), 'a.tex'); save(cells, 'b.tex'); save(tree(tictactoe, 2, prune = true), 'c.tex')\n\
         save(trace(quicksort, [3, 1, 2]).tree, 'd.tex'); save(table(wythoff, a = 0..3, b = 0..3), 'e.tex')\n\
         fn 黄_金(n) = (n + isqrt(5 * n * n)) // 2\n\
         let t = theorem(wythoff, fn(a, b) = if a in {{0..b}} {{ a == 黄_金(b - a) }} else {{ b == 黄_金(a - b) }}, a = 0..inf, b = 0..inf)\n\
         save(t, 'f.tex'); save(t.automaton, 'g.tex')"
    ));
    let inputs: String = "abcdefg".chars().map(|name| format!("\\input{{{name}}}\\par")).collect();
    let paper = format!("\\documentclass{{article}}\\usepackage{{tikz}}\\begin{{document}}{inputs}\\end{{document}}");
    std::fs::write(folder.path().join("paper.tex"), paper).unwrap();
    assert!(
        tool(folder.path(), "pdflatex", &["-halt-on-error", "-interaction=nonstopmode", "paper"])
            .contains("Output written")
    );
}

/// What the script returns, in Chromium, after the page has loaded.
fn in_browser(folder: &TempDir, page: &str, script: &str) -> String {
    let probe = format!(
        "<script>document.body.textContent = '[[' + (() => {{ const $ = (it) => document.querySelector(it); {script} }})() + ']]'</script>"
    );
    std::fs::write(folder.path().join("probe.html"), text(folder, page) + &probe).expect("it can be written");
    let quiet = "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking \
        --disable-component-update --disable-sync --user-data-dir=profile --dump-dom probe.html";
    let dom = tool(folder.path(), "chromium", &quiet.split_whitespace().collect::<Vec<_>>());
    dom.split_once("<body>[[").and_then(|it| it.1.split_once("]]")).unwrap_or_else(|| panic!("{dom}")).0.to_owned()
}

#[test]
#[ignore = "needs Chromium"]
fn a_tree_folds_and_a_trace_steps_in_a_browser() {
    let folder = saved(&format!(
        "{HOSTILE}use counting; use sorts\n\
         save(tree(counting(4)), 'c.html'); save(tree(王_の), 'h.html'); save(tree(王_の), 'h.svg')\n\
         save(trace(insertion_sort, ['b', '<i>a']), 't.html')"
    ));
    let fold = "const seen = () => [...document.querySelectorAll('.node')].filter((it) => it.checkVisibility()).length;
        const counts = [seen()]; for (const it of ['summary', 'summary', '#unfold', '#fold']) { $(it).click(); counts.push(seen()); }
        return counts";
    assert_eq!(in_browser(&folder, "c.html", fold), "10,1,10,15,1");
    let step = "const seen = () => $('.step:not([hidden])').textContent.split(' ').slice(0, 2).join(' ');
        const steps = [seen()]; $('#next').click(); steps.push(seen());
        document.body.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowLeft', bubbles: true })); steps.push(seen());
        for (let i = 0; i < 9; i++) $('#next').click();
        return [...steps, seen(), $('#bars').children.length, $('i')]";
    assert_eq!(in_browser(&folder, "t.html", step), "Step 1,Step 2,Step 1,It ends,2,");
    let inert = "return [document.title == 'run', $('b'), document.scripts.length, $('.node').textContent.includes('<scr' + 'ipt>')]";
    assert_eq!(in_browser(&folder, "h.html", inert), "false,,2,true");
    let svg = serde_json::to_string(&text(&folder, "h.svg")).unwrap().replace("</", "<\\/");
    let parse = format!(
        "const svg = new DOMParser().parseFromString({svg}, 'image/svg+xml');
        return [svg.querySelector('parsererror, script, b'), svg.documentElement.textContent.includes('<b>&amp;')]"
    );
    assert_eq!(in_browser(&folder, "c.html", &parse), ",true");
}
