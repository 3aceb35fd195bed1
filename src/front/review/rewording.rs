//! Puts a renamed label into the step that quotes it, once every recording of that step has been approved.

use std::path::PathBuf;

use crate::{
    page::text,
    plumbing::files,
    project::{
        config::{self, Config},
        suite::{self, Scenario},
    },
    recording::{Change, Proposal, RecordedStep, Store},
};

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error(transparent)]
    Suite(#[from] suite::Error),
    #[error(transparent)]
    Recording(#[from] crate::recording::Error),
    #[error(transparent)]
    File(#[from] std::io::Error),
}

/// One label in one step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Rewording {
    /// The feature file or `retake.yaml`, from the project's folder.
    pub file: String,
    /// As recorded, with its keyword.
    step: String,
    old: String,
    new: String,
}

impl Rewording {
    /// Those in the configured steps that the changed step stands for, or else the one in that step itself.
    pub fn of(proposal: &Proposal, change: &Change) -> Vec<Self> {
        let Some((old, new)) = change.renamed.clone().filter(|_| change.suggested_step.is_some()) else {
            return Vec::new();
        };
        let wholes = proposal.proposed.steps.iter().filter(|whole| whole.step == change.step);
        let configured: Vec<_> = wholes.flat_map(parts).filter_map(|part| Self::of_part(part, change)).collect();
        if configured.is_empty() {
            return vec![Self { file: proposal.feature.clone(), step: change.step.clone(), old, new }];
        }
        configured
    }

    /// A change names one rename, and a sign-in may have several. So each is read off its part: the one quotation that
    /// only the old lines hold, and the name of the one control that is used now.
    fn of_part(part: &RecordedStep, change: &Change) -> Option<Self> {
        let holds = |lines: &[String], name: &str| {
            lines.iter().any(|line| text::fold(line).contains(&format!("\"{}\"", text::fold(name))))
        };
        let quotations = ['"', '\''].into_iter().flat_map(|mark| part.step.split(mark).skip(1).step_by(2));
        let gone: Vec<_> = quotations.filter(|it| holds(&change.before, it) && !holds(&change.after, it)).collect();
        let ([old], [action]) = (&gone[..], &part.actions[..]) else { return None };
        let new = action.act.target()?.part.name();
        (holds(&change.after, &new) && !holds(&change.before, &new)).then(|| Self {
            file: config::FILE.into(),
            step: part.step.clone(),
            old: (*old).into(),
            new,
        })
    }

    /// The file, and the step before and after. `None` if the new name cannot be put in it safely.
    pub(super) fn describe(&self) -> Option<String> {
        let (old, new) = (&self.step, self.in_line(&self.step)?);
        Some(format!("{}: {} → {}", self.file, old.trim_start_matches("* "), new.trim_start_matches("* ")))
    }

    /// A line that quotes the old name once, with the new one. A page's text must not change how the line is read.
    fn in_line(&self, line: &str) -> Option<String> {
        let is_plain = !self.new.contains(['"', '\'', '\\', '<', '>', '$', '{', '\n'])
            && !self.new.contains(": ")
            && !self.new.contains(" #")
            && (self.file != config::FILE || !self.new.contains([',', '[', ']', '}']));
        let quoted = ['"', '\''].map(|mark| (format!("{mark}{}{mark}", self.old), format!("{mark}{}{mark}", self.new)));
        let (old, new) = quoted.into_iter().find(|(old, _)| line.matches(old).count() == 1).filter(|_| is_plain)?;
        Some(line.replace(&old, &new))
    }

    /// Edits the file and the recordings. `None` while a scenario with this step has yet to be healed or approved.
    pub(super) fn apply(&self, config: &Config, store: &Store) -> Result<Option<PathBuf>, Error> {
        let Some(reworded) = self.in_line(&self.step) else { return Ok(None) };
        let is_configured = self.file == config::FILE;
        let words = self.step.split_once(' ').map_or(&*self.step, |pair| pair.1);
        let (all, _) = suite::read(config, &[])?;
        let mut users: Vec<(&Scenario, _)> = Vec::new();
        for scenario in all.iter().filter(|scenario| is_configured || scenario.feature == self.file) {
            let Some(mut recording) = store.load(scenario)? else { continue };
            let mut steps = Vec::new();
            collect(&mut recording.steps, &self.step, !is_configured, is_configured, &mut steps);
            let names_old = |step: &&mut RecordedStep| {
                step.actions
                    .iter()
                    .filter_map(|action| action.act.target())
                    .any(|target| text::fold(&target.part.name()) == text::fold(&self.old))
            };
            if steps.is_empty() {
                continue;
            } else if steps.iter().any(names_old) || store.waiting(scenario).is_some() {
                return Ok(None);
            }
            steps.into_iter().for_each(|step| step.step.clone_from(&reworded));
            users.push((scenario, recording));
        }
        let lines: Vec<usize> = users
            .iter()
            .flat_map(|user| &user.0.steps)
            .filter(|step| step.to_string() == self.step)
            .map(|step| step.line)
            .collect();
        let path = config.root.join(&self.file);
        let source = std::fs::read_to_string(&path)?;
        let is_it = |number: usize, line: &str| line.contains(words) && (is_configured || lines.contains(&number));
        let edited: Vec<(&str, Option<String>)> = source
            .split_inclusive('\n')
            .zip(1..)
            .map(|(line, number)| (line, self.in_line(line).filter(|_| is_it(number, line))))
            .collect();
        // An outline's step, or one that a pattern fills in, does not hold the label itself.
        let count = edited.iter().filter(|line| line.1.is_some()).count();
        if count == 0 || !is_configured && lines.iter().any(|&number| edited[number - 1].1.is_none()) {
            return Ok(None);
        }
        let text: String = edited.iter().map(|(line, new)| new.as_deref().unwrap_or(line)).collect();
        files::write_atomically(&path, text.as_bytes())?;
        for (scenario, recording) in users {
            store.save(scenario, &recording)?;
        }
        Ok(Some(self.file.clone().into()))
    }
}

fn parts(step: &RecordedStep) -> Vec<&RecordedStep> {
    step.parts.iter().flat_map(|part| parts(part).into_iter().chain([part])).collect()
}

fn collect<'a>(
    steps: &'a mut [RecordedStep],
    wanted: &str,
    here: bool,
    below: bool,
    found: &mut Vec<&'a mut RecordedStep>,
) {
    for step in steps {
        if here && step.step == wanted {
            found.push(step);
        } else if below {
            collect(&mut step.parts, wanted, true, true, found);
        }
    }
}
