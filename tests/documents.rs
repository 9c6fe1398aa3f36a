//! The manual's examples run, and its map of the code is true.

mod support;

use std::path::{Path, PathBuf};

use support::{ROOT, files_in, hissho, read, with_input};

#[test]
fn every_script_in_the_manual_passes() {
    let pages = files_in("docs", "md").into_iter().chain(["README.md".into()]).map(read).collect::<String>();
    let scripts: Vec<_> = pages.split("```hissho\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(scripts.len() > 5);
    for script in scripts {
        let ran = with_input(&["run", "-"], script);
        assert_eq!(ran.code, 0, "{script}\n{}", ran.err);
    }
}

#[test]
fn every_example_of_a_built_in_prints_what_it_says() {
    let page = read("docs/builtins.md");
    let rows: Vec<Vec<_>> = page.lines().map(|line| line.trim_end_matches(" |").split(" | ").collect()).collect();
    let examples: Vec<_> = rows.iter().filter(|row| row.len() == 4 && row[0].starts_with("| `")).collect();
    assert!(examples.len() > 80);
    for row in examples {
        let [example, printed] = [row[2], row[3]].map(|cell| cell.trim_matches('`').replace("\\|", "|"));
        let ran = hissho(&["eval", &example]);
        assert_eq!(ran.out.trim_end(), printed, "{example}\n{}", ran.err);
    }
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).expect("the folder is there").flatten().map(|entry| entry.path());
    paths.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] }).collect()
}

#[test]
fn imports_point_up_the_map() {
    let page = read("docs/architecture.md");
    let map = page.split("\n## ").find(|section| section.starts_with("The map")).unwrap();
    let folders: Vec<_> = map.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let source = Path::new(ROOT).join("src");
    assert_eq!(
        std::fs::read_dir(&source).unwrap().flatten().filter(|entry| entry.path().is_dir()).count(),
        folders.len()
    );
    for (rank, folder) in folders.iter().enumerate() {
        for path in rust_files(&source.join(folder)) {
            for rest in read(&path).split("crate::").skip(1) {
                let imported = rest.split(|it: char| !it.is_alphabetic()).next().unwrap();
                let is_allowed = folders[..=rank].contains(&imported) && (*folder != "solve" || imported != "syntax");
                assert!(is_allowed, "{} imports `{imported}`", path.display());
            }
        }
    }
}
