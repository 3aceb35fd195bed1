//! `--report`: one HTML page, with its pictures beside it.

pub(crate) mod page;
mod view;

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use serde_json::json;
pub(crate) use view::{Pictures, view};

use super::{Error, Reporter, Results, save};
use crate::event::Event;

/// The modules that the dashboard shares, by file name. Each imports only from those before it.
pub(crate) const MODULES: [(&str, &str); 3] = [
    ("dom.js", include_str!("assets/dom.js")),
    ("steps.js", include_str!("assets/steps.js")),
    ("outcome.js", include_str!("assets/outcome.js")),
];
const SCRIPT: &str = include_str!("assets/report.js");

const PICTURES: &str = "retake-pictures";

pub(crate) struct HtmlReport {
    folder: PathBuf,
    pictures: HashMap<usize, Pictures>,
    /// The first picture that could not be saved.
    error: Option<Error>,
}

impl HtmlReport {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, pictures: HashMap::new(), error: None }
    }
}

impl Reporter for HtmlReport {
    fn event(&mut self, event: &Event, _: &Results) {
        match event {
            Event::RunStarted { .. } => remove_pictures(&self.folder.join(PICTURES)),
            Event::ScenarioFinished { id, outcome } => {
                let pictures = Pictures::of(outcome, |name, png| {
                    let address = format!("{PICTURES}/{id}-{name}.png");
                    self.error = self.error.take().or(save(&self.folder.join(&address), png).err());
                    address
                });
                self.pictures.insert(*id, pictures);
            }
            _ => {}
        }
    }

    fn finish(&mut self, results: &Results) -> Result<(), Error> {
        let scenarios = results.scenarios.iter().enumerate();
        let scenarios: Vec<_> = scenarios.map(|(id, entry)| view(entry, self.pictures.get(&id))).collect();
        let Results { mode, notes, duration_ms, error, .. } = results;
        let run =
            json!({ "mode": mode, "notes": notes, "duration_ms": duration_ms, "error": error, "scenarios": scenarios });
        page::save_scripted(&self.folder, "Test report", &run, &script())?;
        self.error.take().map_or(Ok(()), Err)
    }

    fn wants_screenshots(&self) -> bool {
        true
    }
}

/// A page on disk may not import modules, so they are joined into one.
fn script() -> String {
    let sources = MODULES.iter().map(|(_, source)| *source).chain([SCRIPT]);
    sources.flat_map(str::lines).filter(|line| !line.starts_with("import ")).collect::<Vec<_>>().join("\n")
}

/// Those of an earlier run. One that stays is only wasted space, as no page names it.
fn remove_pictures(folder: &Path) {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.extension().is_some_and(|end| end == "png") {
            let _ = fs::remove_file(path);
        }
    }
}
