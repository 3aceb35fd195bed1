//! Rules that the shape of the file does not express.

use super::{Config, Request, TODO};
use crate::{plumbing::yaml::Error, project::suite::Tags};

impl Config {
    pub(super) fn validate(&self) -> Result<(), Error> {
        if let Some(reset) = &self.reset {
            one_of(&["reset"], &[("post", reset.post.is_some()), ("command", reset.command.is_some())])?;
        }
        if let Some(state) = &self.state {
            one_of(&["state"], &[("get", state.get.is_some()), ("command", state.command.is_some())])?;
            pointers(&["state", "ignore"], &state.ignore)?;
        }
        if let Some(serve) = &self.serve {
            one_of(&["serve"], &[("command", serve.command.is_some()), ("folder", serve.folder.is_some())])?;
        }
        for name in self.variables.keys() {
            require(is_name(name), &["variables", name], "a name has only letters, digits and `_`")?;
            require(!self.secrets.names().contains(name), &["variables", name], "a secret has this name too")?;
        }
        for (name, key) in &self.totp {
            let is_secret = |name: &str| self.secrets.names().iter().any(|secret| secret == name);
            require(is_name(name), &["totp", name], "a name has only letters, digits and `_`")?;
            let is_free = !is_secret(name) && !self.variables.contains_key(name);
            require(is_free, &["totp", name], "a secret or variable has this name too")?;
            let advice = "write `$NAME` here, and list NAME under `secrets`";
            require(key.strip_prefix('$').is_some_and(is_secret), &["totp", name], advice)?;
        }
        for (name, person) in &self.people {
            let has_one_way = person.sign_in.is_empty() || person.storage_state.is_none();
            require(has_one_way, &["people", name], "give `sign_in` or `storage_state`, and not both")?;
        }
        for (name, address) in &self.pages {
            require(address != TODO, &["pages", name], "replace TODO with the page's path")?;
            self.url(address).map_err(|error| Error::at(&["pages", name], error.to_string()))?;
        }
        for (pattern, step) in &self.steps {
            let path = ["steps", &pattern.source];
            let ways = [
                ("request", step.request.is_some()),
                ("command", step.command.is_some()),
                ("steps", step.steps.is_some()),
            ];
            one_of(&path, &ways)?;
            require(step.steps.as_ref().is_none_or(|steps| !steps.is_empty()), &path, "`steps` is empty")?;
            step.request.iter().try_for_each(|request| request.validate(&path))?;
        }
        for (when, hooks) in [("before", &self.hooks.before), ("after", &self.hooks.after)] {
            for (index, hook) in hooks.iter().enumerate() {
                let path = ["hooks", when, &index.to_string()];
                one_of(&path, &[("request", hook.request.is_some()), ("command", hook.command.is_some())])?;
                Tags::parse(&hook.tags).map_err(|error| Error::at(&path, error.to_string()))?;
                hook.request.iter().try_for_each(|request| request.validate(&path))?;
            }
        }
        let folders = &self.folders;
        let nested =
            folders.recordings.starts_with(&folders.proposals) || folders.proposals.starts_with(&folders.recordings);
        require(!nested, &["folders"], "`recordings` and `proposals` must be apart, neither inside the other")?;
        require(self.agent.max_actions > 0, &["agent", "max_actions"], "it must be at least 1")
    }
}

impl Request {
    fn validate(&self, owner: &[&str]) -> Result<(), Error> {
        let path = [owner, &["request"]].concat();
        require(self.json.is_none() || self.form.is_none(), &path, "give `json` or `form`, and not both")?;
        let is_method = |method: &String| !method.is_empty() && method.chars().all(|c| c.is_ascii_alphabetic());
        require(self.method.as_ref().is_none_or(is_method), &path, "`method` is one word, such as PUT")?;
        pointers(&path, self.capture.values().chain(self.expect.fields.keys()))
    }
}

/// The origin of an address as a browser spells it, so that a last slash or a capital letter does not matter.
pub(super) fn origin(address: &str) -> Option<String> {
    let origin = url::Url::parse(address.trim()).ok()?.origin();
    origin.is_tuple().then(|| origin.ascii_serialization())
}

pub(super) fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn require(holds: bool, path: &[&str], message: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::at(path, message)) }
}

fn one_of(path: &[&str], ways: &[(&str, bool)]) -> Result<(), Error> {
    let names: Vec<_> = ways.iter().map(|(name, _)| format!("`{name}`")).collect();
    require(
        ways.iter().filter(|(_, given)| *given).count() == 1,
        path,
        &format!("give exactly one of {}", names.join(", ")),
    )
}

fn pointers<'a>(path: &[&str], pointers: impl IntoIterator<Item = &'a String>) -> Result<(), Error> {
    pointers.into_iter().try_for_each(|pointer| {
        let message = format!("`{pointer}` is not a JSON Pointer; one starts with a slash, as in `/items/0/id`");
        require(pointer.is_empty() || pointer.starts_with('/'), path, &message)
    })
}
