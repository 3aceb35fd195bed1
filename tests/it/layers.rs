//! The modules use each other as the table in `docs/architecture.md` says.

use std::{collections::HashMap, fs, path::Path};

use regex::Regex;
use walkdir::WalkDir;

/// The row of each module.
fn rows() -> HashMap<&'static str, usize> {
    let (_, rest) = include_str!("../../docs/architecture.md").split_once("| modules |").unwrap();
    let cells = rest.lines().skip(2).map_while(|line| line.split('|').nth(1));
    cells.enumerate().flat_map(|(row, cell)| cell.split('`').skip(1).step_by(2).map(move |name| (name, row))).collect()
}

/// The modules that a file names after `crate::`, outside its tests.
fn uses(source: &str) -> Vec<String> {
    let mut code = source.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
    let inner = Regex::new(r"\b(\w+)::\{[^{}]*\}").unwrap();
    // From the inside out, until `crate::{a::{b}, c}` is `crate::{a, c}`.
    while let Some(found) = inner.captures_iter(&code).find(|found| &found[1] != "crate") {
        code = code.replace(&found[0], &found[1]);
    }
    let paths = Regex::new(r"\bcrate::(?:(\w+)|\{([^{}]*)\})").unwrap();
    let items = paths.captures_iter(&code).flat_map(|found| found.extract::<1>().1[0].split(','));
    items.filter_map(|item| item.trim().split("::").next()).filter(|name| !name.is_empty()).map(String::from).collect()
}

#[test]
fn each_module_uses_only_those_above_it() {
    assert_eq!(uses("use crate::{a::{b::{c}, d}, e::f}; crate::g::h()"), ["a", "e", "g"]);
    let (rows, src) = (rows(), Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    for entry in WalkDir::new(&src).into_iter().map(Result::unwrap) {
        let file = entry.path().strip_prefix(&src).unwrap().to_string_lossy();
        let module = file.split(['/', '\\', '.']).next().unwrap();
        if !file.ends_with(".rs") || file.contains("tests") || ["lib", "main"].contains(&module) {
            continue;
        }
        let row = |name: &str| rows.get(name).unwrap_or_else(|| panic!("{file}: `{name}` is not in the table"));
        let own = row(module);
        for used in uses(&fs::read_to_string(entry.path()).unwrap().replace('\r', "")) {
            assert!(row(&used) <= own && (module, used.as_str()) != ("replay", "decide"), "{file} uses `{used}`");
        }
    }
}
