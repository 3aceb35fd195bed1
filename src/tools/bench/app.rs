//! One app of the bench: its pages, the tour that leads through them, and the labelled steps.

use std::{path::Path, rc::Rc};

use flate2::read::GzDecoder;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    decide::Said,
    page::Snapshot,
    plumbing::{files, yaml},
    project::suite::StepKind,
};

pub(crate) const PAGES: &str = "pages.json.gz";
const LARGEST_FILE: u64 = 16 << 20;

#[derive(Debug, thiserror::Error)]
#[error("{file}: {cause}")]
pub(crate) struct Unreadable {
    file: String,
    cause: String,
}

impl Unreadable {
    fn new(folder: &Path, file: &str, cause: &dyn ToString) -> Self {
        Self { file: folder.join(file).display().to_string(), cause: cause.to_string() }
    }
}

fn text(folder: &Path, file: &str) -> Result<String, Unreadable> {
    files::read_text(&folder.join(file), LARGEST_FILE).map_err(|error| Unreadable::new(folder, file, &error))
}

/// An entry of `tour.yaml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Leg {
    pub page: String,
    #[serde(rename = "do", default)]
    pub actions: Vec<Value>,
}

impl Leg {
    pub fn read(folder: &Path) -> Result<Vec<Self>, Unreadable> {
        yaml::from_str(&text(folder, "tour.yaml")?).map_err(|error| Unreadable::new(folder, "tour.yaml", &error))
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Captured {
    pub name: String,
    pub page: Snapshot,
}

/// A line of `turns.jsonl`. With none of `do`, `expect` and `until`, the page cannot do the step.
#[derive(Clone, Deserialize)]
pub(crate) struct Case {
    #[serde(rename = "p")]
    pub page: String,
    #[serde(rename = "v")]
    pub voice: String,
    /// With its keyword.
    #[serde(rename = "s")]
    pub step: String,
    pub table: Option<Vec<Vec<String>>>,
    pub doc: Option<String>,
    #[serde(rename = "do")]
    pub actions: Option<Vec<Value>>,
    /// Nodes that would do as well as the last action's.
    #[serde(default)]
    pub also: Vec<String>,
    pub expect: Option<Vec<Value>>,
    pub holds: Option<bool>,
    /// The stop of the tour at which a goal is reached.
    pub until: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Action,
    Impossible,
    TrueClaim,
    FalseClaim,
    Goal,
}

impl Case {
    pub fn kind(&self) -> Kind {
        match (self.holds, &self.actions, &self.until) {
            (Some(true), ..) => Kind::TrueClaim,
            (Some(false), ..) => Kind::FalseClaim,
            (_, Some(_), _) => Kind::Action,
            (.., Some(_)) => Kind::Goal,
            _ => Kind::Impossible,
        }
    }

    pub fn said(&self) -> Said {
        let (keyword, text) = self.step.split_once(' ').unwrap_or_default();
        let kind = match keyword {
            "Given" => StepKind::Context,
            "When" => StepKind::Action,
            "Then" => StepKind::Outcome,
            _ if self.holds.is_some() => StepKind::Outcome,
            _ => StepKind::Action,
        };
        Said::new(kind, text, self.table.as_ref(), self.doc.as_deref())
    }
}

pub(crate) struct Stop {
    pub name: String,
    /// What leads here from the stop before.
    pub actions: Vec<Value>,
    pub page: Rc<Snapshot>,
}

pub(crate) struct App {
    pub name: String,
    pub stops: Vec<Stop>,
    pub cases: Vec<Case>,
}

impl App {
    pub fn read(folder: &Path) -> Result<Self, Unreadable> {
        let blame = |file: &str, cause: &dyn ToString| Unreadable::new(folder, file, cause);
        let tour = Leg::read(folder)?;
        let packed = std::fs::File::open(folder.join(PAGES)).map_err(|error| blame(PAGES, &error))?;
        let pages: Vec<Captured> = serde_json::from_reader(std::io::BufReader::new(GzDecoder::new(packed)))
            .map_err(|error| blame(PAGES, &error))?;
        let stop = |Captured { name, mut page }| {
            page.link();
            let actions = tour.iter().find(|leg| leg.page == name).map(|leg| leg.actions.clone()).unwrap_or_default();
            Stop { name, actions, page: Rc::new(page) }
        };
        let cases: Result<Vec<Case>, _> =
            serde_json::Deserializer::from_str(&text(folder, "turns.jsonl")?).into_iter().collect();
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into();
        let app = Self {
            name,
            stops: pages.into_iter().map(stop).collect(),
            cases: cases.map_err(|error| blame("turns.jsonl", &error))?,
        };
        let unknown = app
            .cases
            .iter()
            .flat_map(|case| case.until.iter().chain([&case.page]))
            .find(|name| app.stop(name).is_none());
        match unknown.cloned() {
            Some(name) => Err(blame("turns.jsonl", &format!("the tour has no page `{name}`"))),
            None => Ok(app),
        }
    }

    pub fn stop(&self, name: &str) -> Option<usize> {
        self.stops.iter().position(|stop| stop.name == name)
    }
}
