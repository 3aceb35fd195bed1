//! Labelled cases: their file format, and the ones that ship.

use std::rc::Rc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{
    agent::{Context, rank::Want},
    page::{Finder, LocateError, Memory, Snapshot, Target, sketch},
    plumbing::yaml,
};

macro_rules! sites {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("cases/", $name, ".yaml")))),*] };
}

const SHIPPED: [(&str, &str); 12] = sites!(
    "clinic",
    "cloud",
    "flights",
    "helpdesk",
    "home",
    "insurance",
    "mail",
    "music",
    "payroll",
    "photos",
    "recipes",
    "school"
);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Half {
    Fitting,
    #[default]
    Testing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Pick,
    Done,
    Risk,
    Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Answer {
    Control(usize),
    Yes,
    No,
}

impl From<bool> for Answer {
    fn from(yes: bool) -> Self {
        if yes { Self::Yes } else { Self::No }
    }
}

pub(crate) struct Case {
    pub site: String,
    pub half: Half,
    pub kind: Kind,
    /// The words for a control, a step, a control's target or a claim, according to the kind.
    pub subject: String,
    pub(super) page: Rc<Snapshot>,
    pub(super) context: Context,
    pub(super) want: Want,
    /// The control whose risk is asked about.
    pub(super) control: usize,
    /// `None` where no one control fits, so that the right thing is to refuse.
    pub(super) truth: Option<Answer>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Site {
    #[serde(default)]
    half: Half,
    pages: Vec<Page>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Page {
    page: String,
    /// The control that was last used.
    after: Option<String>,
    /// What the last action brought up.
    new: Option<String>,
    press: IndexMap<String, Option<String>>,
    fill: IndexMap<String, Option<String>>,
    toggle: IndexMap<String, Option<String>>,
    choose: IndexMap<String, Option<String>>,
    done: IndexMap<String, bool>,
    risk: IndexMap<String, bool>,
    verdict: IndexMap<String, bool>,
}

pub(crate) fn shipped() -> Result<Vec<Case>, String> {
    let sites = SHIPPED.iter().map(|(name, source)| read(name, source)).collect::<Result<Vec<_>, _>>()?;
    Ok(sites.into_iter().flatten().collect())
}

/// The cases of one site's file.
pub(crate) fn read(name: &str, source: &str) -> Result<Vec<Case>, String> {
    let site: Site = yaml::from_str(source).map_err(|error| format!("{name}: {error}"))?;
    let mut cases = Vec::new();
    for (page, number) in site.pages.iter().zip(1..) {
        cases.extend(page.cases(name, site.half).map_err(|problem| format!("{name}: page {number}: {problem}"))?);
    }
    Ok(cases)
}

fn find(page: &Snapshot, target: &str) -> Result<usize, String> {
    let parsed = target.parse::<Target>().map_err(|problem| format!("`{target}`: {problem}"))?;
    Finder::visible(page, &Memory::default()).one(&parsed).map_err(|miss| match miss {
        LocateError::Several(found) => format!("`{target}` matches {} nodes", found.len()),
        _ => format!("`{target}` matches nothing"),
    })
}

impl Page {
    fn context(&self, page: &Snapshot) -> Result<Context, String> {
        let at = |target: &Option<String>| target.as_deref().map(|target| find(page, target)).transpose();
        let before = at(&self.new)?.map(|new| {
            let mut before = page.clone();
            before.nodes.drain(page.within(new));
            before.link();
            before
        });
        Ok(Context { before, last: at(&self.after)?.map(|at| page.nodes[at].handle()), ..Context::default() })
    }

    fn cases(&self, site: &str, half: Half) -> Result<Vec<Case>, String> {
        let page = Rc::new(sketch::read(&self.page)?);
        let context = self.context(&page)?;
        let case = |kind, subject: &String, truth| Case {
            site: site.into(),
            half,
            kind,
            subject: subject.clone(),
            page: page.clone(),
            context: Context { said: subject.clone(), ..context.clone() },
            want: Want::Press,
            control: 0,
            truth,
        };
        let mut cases = Vec::new();
        let picks = [
            (Want::Press, &self.press),
            (Want::Field, &self.fill),
            (Want::Toggle, &self.toggle),
            (Want::Chooser, &self.choose),
        ];
        for (want, picks) in picks {
            for (words, target) in picks {
                let at = target.as_deref().map(|target| find(&page, target)).transpose()?;
                cases.push(Case { want, ..case(Kind::Pick, words, at.map(Answer::Control)) });
            }
        }
        for (target, &truth) in &self.risk {
            cases.push(Case { control: find(&page, target)?, ..case(Kind::Risk, target, Some(truth.into())) });
        }
        for (kind, labels) in [(Kind::Done, &self.done), (Kind::Verdict, &self.verdict)] {
            cases.extend(labels.iter().map(|(subject, &truth)| case(kind, subject, Some(truth.into()))));
        }
        Ok(cases)
    }
}
