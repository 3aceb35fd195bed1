//! Pictures of before and after, for a proposal.
//!
//! The page as it was is gone by the time that a heal is needed, so each replay that passes leaves a picture of each
//! line under `.retake/`. A healed recording is replayed too, which gives the pictures of its new lines.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Line, Store, names};
use crate::{plumbing::files, project::suite::Scenario};

const SIDES: [&str; 2] = ["before", "after"];

/// The page at one action or check.
pub(crate) struct Picture {
    pub step: usize,
    /// The sentence of its `Act` or `Expect`.
    pub line: String,
    pub png: Arc<[u8]>,
}

impl Store {
    pub fn keep_pictures(&self, scenario: &Scenario, pictures: &[Picture]) -> io::Result<()> {
        let key = self.source(scenario).unwrap_or_else(|| self.key(scenario));
        files::scratch(&self.root)?;
        pictures.iter().try_for_each(|it| files::write_atomically(&self.kept(&key, it.step, &it.line), &it.png))
    }

    /// Puts the kept pictures of each change beside the proposal.
    pub fn illustrate(&self, path: &Path) -> io::Result<()> {
        let (proposal, differences) = self.examine(path).map_err(io::Error::other)?;
        for (change, real) in differences.iter().enumerate() {
            let steps = proposal.proposed.steps.iter().enumerate().filter(|(_, step)| step.step == real.step);
            let find = |step: usize, lines: &[Line]| {
                let mut sentences = lines.iter().filter_map(|line| match line {
                    Line::Action(action) => Some(action.act.to_string()),
                    Line::Check(check) => Some(check.expect.to_string()),
                    Line::Other(_) => None,
                });
                sentences.find_map(|line| fs::read(self.kept(&proposal.recording, step, &line)).ok())
            };
            let mut pairs = steps.map(|(step, _)| [find(step, &real.before), find(step, &real.after)]);
            for (side, png) in SIDES.into_iter().zip(pairs.find(|pair| pair[1].is_some()).unwrap_or_default()) {
                png.map(|png| files::write_atomically(&self.root.join(beside(path, change, side)), &png))
                    .transpose()?;
            }
        }
        Ok(())
    }

    /// Those of before and after that a proposal has for this change.
    pub fn pictures(&self, proposal: &Path, change: usize) -> [Option<PathBuf>; 2] {
        SIDES.map(|side| Some(beside(proposal, change, side)).filter(|path| self.root.join(path).is_file()))
    }

    /// One that cannot be removed does no harm.
    pub(super) fn drop_pictures(&self, proposal: &Path) {
        let proposal = self.root.join(proposal);
        let is_its = |path: &PathBuf| {
            let change = path.with_extension("").with_extension("");
            let number = change.extension().and_then(|number| number.to_str()?.parse::<usize>().ok()?.checked_sub(1));
            number.is_some_and(|number| SIDES.iter().any(|side| beside(&proposal, number, side) == *path))
        };
        let neighbours = proposal.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
        neighbours.map(|entry| entry.path()).filter(is_its).for_each(|path| drop(fs::remove_file(path)));
    }

    fn kept(&self, key: &str, step: usize, line: &str) -> PathBuf {
        let name = names::hash(format!("{key}\n{step}\n{line}").as_bytes(), 12);
        self.root.join(format!(".retake/pictures/{name}.png"))
    }
}

fn beside(proposal: &Path, change: usize, side: &str) -> PathBuf {
    proposal.with_extension(format!("{}.{side}.png", change + 1))
}
