//! The reasons of Stoa's errors and notices, which scripts and translations depend on.
//!
//! `golden/reasons.txt` has a line for each: the reason, and then its arguments. To append the new
//! ones, run `STOA_ADD_REASONS=1 cargo test -p stoa-model --test reasons`.

use std::{
    collections::HashMap,
    env, fs,
    path::{Path, PathBuf},
};

const WORKSPACE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const GOLDEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden/reasons.txt");
const SOURCE_FOLDERS: [&str; 5] = ["app", "binary", "crates", "frontend", "server"];

/// One entry of an `errors!` or a `sentences!` catalogue.
#[derive(Debug)]
struct Entry {
    reason: String,
    args: Vec<String>,
    file: PathBuf,
}

/// The entries of every catalogue in the workspace, sorted by reason.
fn all_entries() -> Vec<Entry> {
    let mut entries = Vec::new();
    for folder in SOURCE_FOLDERS {
        collect(&Path::new(WORKSPACE).join(folder), &mut entries);
    }
    entries.sort_by(|a, b| a.reason.cmp(&b.reason));
    entries
}

fn collect(path: &Path, entries: &mut Vec<Entry>) {
    if path.is_dir() && !path.ends_with("tests") && !path.ends_with("target") {
        for child in fs::read_dir(path).unwrap() {
            collect(&child.unwrap().path(), entries);
        }
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        entries.extend(entries_in(&fs::read_to_string(path).unwrap(), path));
    }
}

fn entries_in(source: &str, file: &Path) -> Vec<Entry> {
    let lines = source.lines().filter(|line| !line.trim().starts_with("//"));
    let code = lines.collect::<Vec<_>>().join("\n");
    let mut entries = Vec::new();
    for opening in ["errors! {", "sentences! {"] {
        for catalogue in code.split(opening).skip(1) {
            let body = without_strings(catalogue);
            let (body, _) = body.split_once('}').expect("a catalogue ends");
            let declarations = body.split(';').filter(|text| !text.trim().is_empty());
            entries.extend(declarations.map(|declaration| parse(declaration, file)));
        }
    }
    entries
}

/// The code without its string literals, which may hold braces and semicolons.
fn without_strings(code: &str) -> String {
    let mut kept = String::new();
    let mut in_string = false;
    let mut characters = code.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => in_string = !in_string,
            '\\' => _ = characters.next(),
            _ if in_string => {}
            _ => kept.push(character),
        }
    }
    kept
}

/// Reads a declaration such as `NotFound no_file(path) =`.
fn parse(declaration: &str, file: &Path) -> Entry {
    let Some((head, rest)) = declaration.split_once('(') else {
        panic!("{}: cannot read {declaration:?}", file.display());
    };
    let (args, _) = rest.split_once(')').unwrap();
    let args = args.replace(',', " ");
    Entry {
        reason: head.split_whitespace().last().unwrap().to_owned(),
        args: args.split_whitespace().map(str::to_owned).collect(),
        file: file.to_owned(),
    }
}

/// Appends the entries that the golden file lacks, and changes none of its lines.
fn append_new(entries: &[Entry]) {
    let mut golden = fs::read_to_string(GOLDEN).unwrap();
    for entry in entries {
        let is_it = |line: &str| line.split(' ').next() == Some(&entry.reason);
        if !golden.lines().any(is_it) {
            let line = format!("{} {}", entry.reason, entry.args.join(" "));
            golden.push_str(line.trim_end());
            golden.push('\n');
        }
    }
    fs::write(GOLDEN, golden).unwrap();
}

#[test]
fn no_two_entries_share_a_reason() {
    let entries = all_entries();
    let mut repeats = Vec::new();
    for same in entries.chunk_by(|a, b| a.reason == b.reason) {
        if same.len() > 1 {
            let files: Vec<_> = same.iter().map(|entry| &entry.file).collect();
            repeats.push(format!("{} is in {files:?}", same[0].reason));
        }
    }
    assert!(repeats.is_empty(), "{}", repeats.join("\n"));
}

#[test]
fn no_released_reason_has_gone_or_lost_an_argument() {
    let entries = all_entries();
    if env::var_os("STOA_ADD_REASONS").is_some() {
        append_new(&entries);
    }
    let by_reason: HashMap<_, _> = entries
        .iter()
        .map(|entry| (&*entry.reason, entry))
        .collect();
    assert_eq!(by_reason["no_profile"].args, ["name"]);

    let mut losses = Vec::new();
    for line in fs::read_to_string(GOLDEN).unwrap().lines() {
        let mut words = line.split_whitespace();
        let Some(reason) = words.next() else {
            continue;
        };
        let Some(entry) = by_reason.get(reason) else {
            losses.push(format!("{reason} has gone"));
            continue;
        };
        for arg in words {
            if !entry.args.iter().any(|kept| kept == arg) {
                losses.push(format!("{reason} has lost {arg}"));
            }
        }
    }
    assert!(losses.is_empty(), "{losses:#?}");
}
