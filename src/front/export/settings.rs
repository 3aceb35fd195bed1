//! `playwright.config.js`.

use std::path::Path;

use serde_json::{Value, json};

use super::js;
use crate::project::config::{CommandLine, Config};

fn words(command: &CommandLine) -> Vec<&String> {
    [&command.program].into_iter().chain(&command.arguments).collect()
}

/// `root` leads from the exported folder to the project's.
pub(super) fn playwright_config(config: &Config, root: &Path) -> String {
    let (browser, root) = (&config.browser, root.to_string_lossy().replace('\\', "/"));
    let root = if root.is_empty() { "." } else { &root };
    let safe = |value: Value| config.secrets.redact_json(value);
    let reset = config.reset.as_ref().map(|it| {
        json!({ "url": it.post, "command": it.command.as_ref().map(words), "headers": it.headers, "timeout": it.timeout.as_millis() })
    });
    let state = config.state.as_ref().map(|it| {
        json!({ "url": it.get, "command": it.command.as_ref().map(words), "headers": it.headers, "timeout": it.timeout.as_millis() })
    });
    let serve = config.serve.as_ref();
    let app = [
        ("root", json!(root)),
        ("reset", safe(json!(reset))),
        ("state", safe(json!(state))),
        ("stateIgnore", json!(config.state.as_ref().map(|state| &state.ignore))),
        ("folder", json!(serve.and_then(|serve| serve.folder.as_ref()))),
        ("secrets", json!(config.secrets.names())),
        ("variables", safe(json!(config.variables))),
        ("headers", safe(json!(browser.headers))),
    ];
    let origin = config.base_url.origin().ascii_serialization();
    let login = browser
        .basic_auth
        .as_ref()
        .map(|it| json!({ "username": it.username, "password": it.password, "origin": origin }));
    let context = [
        ("viewport", json!(browser.viewport)),
        ("deviceScaleFactor", json!(browser.scale)),
        ("locale", json!(browser.locale)),
        ("timezoneId", json!(browser.time_zone)),
        ("ignoreHTTPSErrors", json!(browser.accept_self_signed.then_some(true))),
    ];
    // Playwright reads these itself, so their secrets are filled in here.
    let with_secrets = |value: Value| {
        let fill =
            |source: String, name: &String| source.replace(&format!("${name}"), &format!("' + process.env.{name} + '"));
        let mut names = config.secrets.names().to_vec();
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));
        names.iter().fold(js::options(safe(value)), fill).replace("'' + ", "").replace(" + ''", "")
    };
    let server = serve.and_then(|serve| {
        let url = config.url(serve.ready.as_deref().unwrap_or_default()).ok()?;
        let (command, timeout) = (shell_words::join(words(serve.command.as_ref()?)), serve.timeout.as_millis());
        let server = json!({ "command": command, "cwd": root, "url": url, "env": serve.env, "timeout": timeout, "reuseExistingServer": true });
        Some(format!("  webServer: {},\n", with_secrets(server)))
    });
    let entries = |indent: &str, entries: &[(&str, Value)]| -> String {
        let set = entries.iter().map(|(key, value)| (key, js::options(value.clone())));
        let set = set.filter(|(_, value)| !matches!(value.as_str(), "null" | "{}" | "[]"));
        set.map(|(key, value)| format!("{indent}{key}: {value},\n")).collect()
    };
    format!(
        "import {{ defineConfig }} from '@playwright/test';

export default defineConfig({{
  testDir: '.',
  workers: 1,
  timeout: {scenario},
  expect: {{ timeout: {step} }},
{server}  use: {{
    baseURL: process.env.RETAKE_BASE_URL || {base_url},
    actionTimeout: {action},
    launchOptions: {{ executablePath: process.env.CHROME || undefined, args: {arguments} }},
{context}{login}    appSettings: {{
{app}    }},
  }},
}});
",
        scenario = config.timeouts.scenario.as_millis(),
        step = config.timeouts.step.as_millis(),
        // Playwright counts the loading of the page that an action leads to.
        action = 2 * config.timeouts.step.as_millis(),
        server = server.unwrap_or_default(),
        base_url = with_secrets(json!(config.base_url)),
        arguments = with_secrets(json!(browser.args)),
        context = entries("    ", &context),
        login = login.map(|login| format!("    httpCredentials: {},\n", with_secrets(login))).unwrap_or_default(),
        app = entries("      ", &app),
    )
}
