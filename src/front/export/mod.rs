//! `retake export`: recordings as Playwright tests, which need nothing of retake.

mod js;
mod lines;
mod locator;
mod settings;
mod spec;

use std::{
    fs, io,
    path::{Component, Path, PathBuf},
    sync::LazyLock,
};

use indexmap::IndexSet;
use regex::Regex;

use self::spec::Body;
use crate::{
    plumbing::files,
    project::{config::Config, suite::Scenario},
    recording::Store,
    runner::{EXPECT_FAILURE, SKIP, tagged},
};

/// Starts every file. One that no longer has it is the user's.
const HEADER: &str = "// Written by `retake export`, which may replace any file that starts with this line.\n";

const SUPPORT: [(&str, &str); 7] = [
    ("app", include_str!("support/app.js")),
    ("index", include_str!("support/index.js")),
    ("locators", include_str!("support/locators.js")),
    ("matchers", include_str!("support/matchers.js")),
    ("reader", include_str!("support/reader.js")),
    ("state", include_str!("support/state.js")),
    ("text", include_str!("support/text.js")),
];

/// What could not be exported. Its test throws there.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Gap {
    #[error("{0}")]
    Recording(String),
    #[error("`{0}` is one of your own steps")]
    OwnStep(String),
    #[error("{0} needs a second browser session")]
    SecondSession(String),
    #[error("there is no locator for `{0}`")]
    Target(String),
    #[error("there is no Playwright form of `{0}`")]
    Line(String),
    #[error("only retake knows the value of `{{{0}}}`")]
    Value(String),
    #[error("{0} has no Playwright form")]
    Setting(&'static str),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{} was not written by `retake export`, so nothing was exported; choose another folder", .0.display())]
    Foreign(PathBuf),
    #[error("could not write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
}

/// Writes the folder, and gives the gaps of each scenario that has any.
pub(crate) fn playwright<'a>(
    config: &Config,
    store: &Store,
    scenarios: &'a [Scenario],
    folder: &Path,
) -> Result<Vec<(&'a Scenario, Vec<Gap>)>, Error> {
    let unwritable = |path: &Path| {
        let path = path.to_owned();
        move |cause| Error::Unwritable { path, cause }
    };
    let real = fs::create_dir_all(folder).and_then(|()| folder.canonicalize()).map_err(unwritable(folder))?;
    let root = route(&real, &config.root.canonicalize().unwrap_or(config.root.clone()));
    let mut texts = vec![("playwright.config.js".into(), settings::playwright_config(config, &root))];
    texts.extend(SUPPORT.map(|(name, text)| (PathBuf::from(format!("support/{name}.js")), text.to_owned())));
    let mut gaps = Vec::new();
    for feature in scenarios.chunk_by(|a, b| a.feature == b.feature) {
        let mut tests = Vec::new();
        for scenario in feature {
            let body = body(config, store, scenario);
            tests.push(test(config, scenario, &body));
            gaps.extend((!body.gaps.is_empty() && !tagged(scenario, SKIP)).then_some((scenario, body.gaps)));
        }
        let path = spec_path(config, &feature[0].feature);
        let text = spec(&config.secrets.redact(&feature[0].feature_name), &tests, path.components().count() - 1);
        texts.push((path, text));
    }
    let is_foreign = |path: &PathBuf| fs::read(path).is_ok_and(|old| !old.starts_with(HEADER.trim_end().as_bytes()));
    if let Some(path) = texts.iter().map(|(path, _)| folder.join(path)).find(is_foreign) {
        return Err(Error::Foreign(path));
    }
    for (path, text) in texts {
        let path = folder.join(path);
        files::write_atomically(&path, format!("{HEADER}\n{text}").as_bytes()).map_err(unwritable(&path))?;
    }
    Ok(gaps)
}

fn body(config: &Config, store: &Store, scenario: &Scenario) -> Body {
    let why = match store.load(scenario) {
        _ if scenario.steps.is_empty() => "this scenario has no steps".into(),
        Ok(Some(recording)) => match recording.staleness(scenario) {
            None => return spec::body(config, scenario, &recording),
            Some((_, why)) => why,
        },
        Ok(None) => "this scenario has no recording".into(),
        Err(error) => error.to_string(),
    };
    let mut body = Body::default();
    body.push(0, Err(Gap::Recording(config.secrets.redact(&why))));
    body
}

fn test(config: &Config, scenario: &Scenario, body: &Body) -> String {
    let kind = match () {
        () if tagged(scenario, SKIP) => ".skip",
        // A gap would pass for the failure that is expected.
        () if tagged(scenario, EXPECT_FAILURE) && body.gaps.is_empty() => ".fail",
        () => "",
    };
    let twin = if scenario.twin == 0 { String::new() } else { format!(" ({})", scenario.twin + 1) };
    let name = js::string(&(config.secrets.redact(&scenario.name) + &twin));
    let tags = format!(" {{ tag: {} }},", js::literal(&scenario.tags.clone().into()));
    let tags = if scenario.tags.is_empty() { "" } else { &tags };
    let lines: String = body.lines.iter().map(|line| format!("    {line}\n")).collect();
    format!("  test{kind}({name},{tags} async ({{ page, app }}) => {{\n{lines}  }});\n")
}

fn spec(feature: &str, tests: &[String], depth: usize) -> String {
    static CALL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"'(?:[^'\\]|\\.)*'|\.\w+|\b([a-z]\w*)[(.]").expect("a valid expression"));
    let tests = tests.join("\n");
    let is_exported = |name: &&str| {
        let forms = [format!("export const {name} "), format!("export function {name}(")];
        SUPPORT.iter().any(|(_, text)| forms.iter().any(|form| text.contains(form)))
    };
    let called: IndexSet<&str> = CALL.captures_iter(&tests).filter_map(|it| Some(it.get(1)?.as_str())).collect();
    let mut names: IndexSet<&str> = called.into_iter().filter(is_exported).chain(["test"]).collect();
    names.sort();
    let up = if depth == 0 { "./".into() } else { "../".repeat(depth) };
    format!(
        "import {{ {} }} from '{up}support/index.js';\n\ntest.describe({}, () => {{\n{tests}}});\n",
        Vec::from_iter(names).join(", "),
        js::string(feature)
    )
}

/// Mirrors the features folder, and never leaves the exported one.
fn spec_path(config: &Config, feature: &str) -> PathBuf {
    let whole = config.root.join(feature);
    let inside = whole.strip_prefix(config.root.join(&config.folders.features)).map(Path::to_owned);
    let path = inside.unwrap_or_else(|_| Path::new("_elsewhere").join(feature.trim_start_matches('/')));
    let plain = path.components().map(|part| if let Component::Normal(name) = part { name } else { "_".as_ref() });
    plain.collect::<PathBuf>().with_extension("spec.js")
}

/// The relative path from one absolute folder to another, if they share a root.
fn route(from: &Path, to: &Path) -> PathBuf {
    match from.components().zip(to.components()).take_while(|(a, b)| a == b).count() {
        0 => to.into(),
        shared => {
            from.components().skip(shared).map(|_| Component::ParentDir).chain(to.components().skip(shared)).collect()
        }
    }
}
