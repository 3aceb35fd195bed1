//! Finding feature files, and choosing among their scenarios.

use std::{
    collections::BTreeMap,
    path::{Component, Path, PathBuf},
};

use regex::Regex;
use walkdir::{DirEntry, WalkDir};

use super::{
    Error, Problem, Scenario, Tags,
    compile::{Placed, compile},
};
use crate::{
    plumbing::files,
    project::config::{Config, Folders},
};

const LARGEST_FILE: u64 = 4 << 20;

#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    /// Each a file, a folder or `FILE:LINE`. None means the features folder.
    pub paths: Vec<String>,
    /// A regular expression.
    pub name: Option<String>,
    /// A tag expression.
    pub tags: Option<String>,
    /// K of N, counting from 1.
    pub shard: Option<(usize, usize)>,
}

/// What is wanted of one file.
#[derive(Default)]
struct Wanted {
    path: PathBuf,
    whole: bool,
    lines: Vec<usize>,
}

/// The selected scenarios, ordered by file and line. Any broken file among those read is an error.
pub(crate) fn load(config: &Config, selection: &Selection) -> Result<Vec<Scenario>, Error> {
    let name = selection.name.as_deref().map(Regex::new).transpose()?;
    let tags = Tags::parse(selection.tags.as_deref().unwrap_or_default())?;
    let (shard, shards) = selection.shard.unwrap_or((1, 1));
    if !(1..=shards).contains(&shard) {
        return Err(Error::Shard(shard, shards));
    }

    let (mut scenarios, problems) = read(config, &selection.paths)?;
    if !problems.is_empty() {
        return Err(Error::Broken(problems));
    }
    scenarios.retain(|scenario| {
        tags.matches(&scenario.tags) && name.as_ref().is_none_or(|name| name.is_match(&scenario.name))
    });
    // Dealt like cards, so that the slow scenarios of one file spread over all shards.
    Ok(scenarios.into_iter().skip(shard - 1).step_by(shards).collect())
}

/// The scenarios of the files that are sound, and the faults of the others.
pub(crate) fn read(config: &Config, paths: &[String]) -> Result<(Vec<Scenario>, Vec<Problem>), Error> {
    let (mut scenarios, mut problems) = (Vec::new(), Vec::new());
    for (file, wanted) in find(config, paths, &mut problems)? {
        let unreadable =
            |error| vec![Problem { file: file.clone(), line: None, cause: format!("cannot read it: {error}") }];
        match files::read_text(&wanted.path, LARGEST_FILE).map_err(unreadable).and_then(|text| compile(&file, &text)) {
            Ok(placed) => scenarios.extend(wanted.pick(&file, placed)?),
            Err(found) => problems.extend(found),
        }
    }
    Ok((scenarios, problems))
}

impl Wanted {
    fn pick(&self, file: &str, mut placed: Vec<Placed>) -> Result<impl Iterator<Item = Scenario> + use<>, Error> {
        let holds = |placed: &Placed, line: &usize| placed.spans.iter().any(|span| span.contains(line));
        if let Some(&line) = self.lines.iter().find(|line| !placed.iter().any(|placed| holds(placed, line))) {
            return Err(Error::NothingAt { file: file.into(), line });
        }
        placed.retain(|placed| self.whole || self.lines.iter().any(|line| holds(placed, line)));
        Ok(placed.into_iter().map(|placed| placed.scenario))
    }
}

/// The files to read, by their name in reports.
fn find(config: &Config, paths: &[String], problems: &mut Vec<Problem>) -> Result<BTreeMap<String, Wanted>, Error> {
    let root = tidy(&config.root);
    let mut starts = Vec::new();
    for argument in paths {
        let (path, lines) = split_lines(argument);
        let start = [path.to_owned(), path.replace('\\', "/")]
            .map(|path| root.join(path))
            .into_iter()
            .find(|path| path.exists());
        let start = start.filter(|start| lines.is_empty() || !start.is_dir());
        starts.push((start.ok_or_else(|| Error::Missing(argument.clone()))?, lines));
    }
    let folder = root.join(&config.folders.features);
    if paths.is_empty() && folder.exists() {
        starts.push((folder, Vec::new()));
    } else if paths.is_empty() && config.folders.features != Folders::default().features {
        // Or a misspelt folder would pass as an empty suite.
        return Err(Error::Missing(config.folders.features.display().to_string()));
    }

    let mut found = BTreeMap::<String, Wanted>::new();
    for (start, lines) in starts {
        let is_visible = |entry: &DirEntry| entry.depth() == 0 || !is_hidden(entry.path());
        for entry in WalkDir::new(tidy(&start)).follow_links(true).into_iter().filter_entry(is_visible) {
            match entry {
                Ok(entry) if entry.file_type().is_file() && (entry.depth() == 0 || is_feature(entry.path())) => {
                    let wanted = found.entry(name(&root, entry.path())).or_default();
                    wanted.whole |= lines.is_empty();
                    wanted.lines.extend(&lines);
                    wanted.path = entry.into_path();
                }
                Ok(_) => {}
                Err(error) => {
                    // A link that leads nowhere, or in a circle, hides no scenario unless it is named like a feature.
                    let path = error.path().unwrap_or(&start);
                    if !is_hidden(path) && (is_feature(path) || !path.is_symlink()) {
                        let cause = format!(
                            "cannot read it: {}",
                            error.io_error().map_or(error.to_string(), ToString::to_string)
                        );
                        problems.push(Problem { file: name(&root, path), line: None, cause });
                    }
                }
            }
        }
    }
    Ok(found)
}

/// `a.feature:3:9` is that file, and lines 3 and 9.
fn split_lines(mut argument: &str) -> (&str, Vec<usize>) {
    let mut lines = Vec::new();
    while let Some((path, line)) = argument.rsplit_once(':')
        && let Ok(line) = line.parse()
    {
        lines.push(line);
        argument = path;
    }
    (argument, lines)
}

fn is_feature(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("feature"))
}

/// Editors' lock files and macOS's `._` companions end in `.feature` too.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".") || name == "node_modules")
}

/// Absolute, with no `.` or `..`, so that each file has one name.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match part {
            Component::ParentDir => drop(tidy.pop()),
            part => tidy.push(part),
        }
    }
    tidy
}

/// The way from `root` to `path`, with forward slashes.
fn name(root: &Path, path: &Path) -> String {
    let (root, path) = match (path.starts_with(root), root.canonicalize(), path.canonicalize()) {
        (false, Ok(root), Ok(path)) => (root, path),
        _ => (root.to_owned(), path.to_owned()),
    };
    let shared = root.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = root.components().skip(shared).map(|_| "..".into());
    let down = path.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}
