//! A signed-in session from a Playwright storage-state file.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{
    page::driver::Session,
    plumbing::files,
    project::config::{Config, browser::Name},
};

const LARGEST: u64 = 16 << 20;

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("cannot read the storage state {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: String },
    /// Only the place, as the parser's own message may quote a session.
    #[error("{}:{line} is not a storage state as Playwright saves it", path.display())]
    Malformed { path: PathBuf, line: usize },
    #[error("{} holds no cookie and no local storage, so it signs nobody in", .0.display())]
    Empty(PathBuf),
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    cookies: Vec<Cookie>,
    #[serde(default)]
    origins: Vec<Origin>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cookie {
    name: String,
    value: String,
    domain: String,
    path: String,
    /// In seconds since 1970, or -1 for one that ends with the session.
    expires: Option<f64>,
    #[serde(default)]
    http_only: bool,
    #[serde(default)]
    secure: bool,
    same_site: Option<String>,
}

impl Cookie {
    /// As that browser's protocol takes it.
    fn for_browser(self, browser: Name) -> Value {
        let expires = self.expires.filter(|&seconds| seconds > 0.0).map(|seconds| seconds as u64);
        // Playwright may write `None` for a cookie that did not say, which browsers drop unless it is secure.
        let same_site = self.same_site.filter(|rule| self.secure || rule != "None");
        let (value, expiry, same_site) = match browser {
            Name::Chromium => (json!(self.value), "expires", same_site),
            Name::Firefox => {
                (json!({ "type": "string", "value": self.value }), "expiry", same_site.map(|it| it.to_lowercase()))
            }
        };
        let mut cookie = json!({
            "name": self.name, "value": value, "domain": self.domain, "path": self.path,
            "httpOnly": self.http_only, "secure": self.secure, expiry: expires, "sameSite": same_site,
        });
        cookie.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        cookie
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Origin {
    origin: String,
    #[serde(default)]
    local_storage: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    name: String,
    value: String,
}

/// Its tokens are secrets from here on.
pub(super) fn read(config: &Config, path: &Path) -> Result<Session, Error> {
    let text = files::read_text(&config.root.join(path), LARGEST)
        .map_err(|cause| Error::Unreadable { path: path.into(), cause: cause.to_string() })?;
    let file: File =
        serde_json::from_str(&text).map_err(|cause| Error::Malformed { path: path.into(), line: cause.line() })?;
    let items = file.origins.iter().flat_map(|origin| &origin.local_storage);
    let values: Vec<_> = file.cookies.iter().map(|it| &it.value).chain(items.map(|it| &it.value)).collect();
    if values.is_empty() {
        return Err(Error::Empty(path.into()));
    }
    values.into_iter().for_each(|value| config.secrets.learn_tokens("SESSION", value));

    let storage = |origin: Origin| {
        (origin.origin, origin.local_storage.into_iter().map(|item| (item.name, item.value)).collect::<Value>())
    };
    Ok(Session(json!({
        "cookies": file.cookies.into_iter().map(|cookie| cookie.for_browser(config.browser.name)).collect::<Value>(),
        "storage": file.origins.into_iter().map(storage).collect::<Map<_, _>>(),
    })))
}
