//! `init`.

use std::{
    fs,
    io::Write,
    net::{Ipv4Addr, TcpListener},
    path::Path,
};

use url::Url;

use super::{Result, first_person};
use crate::{
    plumbing::files,
    project::config::{Config, Overrides},
    report::say,
    runner::{self, Exit},
};

const TEST_FILE: &str = "tests/features.rs";
const TEST_TARGET: &str = "\n[[test]]\nname = \"features\"\nharness = false\n";

#[derive(clap::Args)]
pub(super) struct Args {
    /// Test the app at this address, instead of a sample page
    #[arg(long, value_parser = web_address, value_hint = clap::ValueHint::Url)]
    url: Option<Url>,
    /// Let a coding agent record and heal: register `retake mcp`, and write a short skill
    #[arg(long)]
    agent: bool,
}

fn web_address(text: &str) -> std::result::Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("expected a whole address, such as http://localhost:3000")
}

pub(super) fn run(args: &Args, base_url: Option<&str>) -> Result {
    let url = args.url.clone().map(Ok).or(base_url.map(web_address)).transpose()?;
    let mut person = None;
    // A sample that went with somebody's own configuration would only fail.
    if taken("retake.yaml") {
        say(format_args!("   kept  retake.yaml{}", if url.is_some() { ", so its base_url still holds" } else { "" }));
    } else if let Some(url) = url {
        let mut config = include_str!("starter/app.yaml").replace("URL", url.as_str());
        person = find_person(&url)?;
        if let Some(person) = &person {
            config = config.replace("# secrets: [ADMIN_PASSWORD]\n", person);
            config = config.replace("$ADMIN_PASSWORD", &format!("${}", first_person::PASSWORD));
        }
        create("retake.yaml", &config)?;
        if !has_features() {
            create("features/example.feature", &include_str!("starter/app.feature").replace("PATH", url.path()))?;
        }
    } else {
        create("retake-sample/index.html", include_str!("starter/sample.html"))?;
        create("features/example.feature", include_str!("starter/sample.feature"))?;
        create("retake.yaml", &include_str!("starter/sample.yaml").replace("PORT", &free_port()?.to_string()))?;
    }

    let manifest = fs::read_to_string("Cargo.toml").ok().filter(|text| has_line(text, "[package]"));
    if let Some(manifest) = &manifest {
        add_test(manifest)?;
    }
    if args.agent {
        register_agent()?;
    }
    say("\nNext:");
    if person.is_some() {
        let (name, password) = (first_person::NAME, first_person::PASSWORD);
        say(format_args!("  set {name} and {password} in the environment, for the sign-in form that was found"));
    }
    say("  retake record    carry out the scenarios once, and save what was done");
    say("  retake replay    do it again, with no model");
    if let Some(manifest) = manifest {
        if !has_line(&manifest, "retake=") && !has_line(&manifest, "retake.") && !manifest.contains(".retake]") {
            say("  cargo add --dev retake --git URL    or --path FOLDER: where you got retake");
        }
        say("  cargo test       replay, with each scenario as a test");
    }
    if args.agent {
        say("  or restart your coding agent, and ask it to record the scenarios with retake");
    }
    let settings = Config::load_offline(".", &Default::default()).map(|config| config.deciders).unwrap_or_default();
    settings.unused_key().into_iter().for_each(|advice| say(format_args!("\n{advice}")));
    Ok(Exit::Passed)
}

/// An app that is not running yet, or a missing browser, is no reason to write nothing.
fn find_person(url: &Url) -> Result<Option<String>> {
    let config = Config::load_offline(".", &Overrides { base_url: Some(url.to_string()), profile: None })?;
    match runner::block_on(async |cancel| first_person::find(&config, &cancel).await)? {
        Some(Ok(person)) => Ok(person),
        None | Some(Err(runner::Error::Interrupted)) => Err(runner::Error::Interrupted.into()),
        Some(Err(error)) => {
            let why = error.to_string();
            say(format_args!("   note  did not look for a sign-in form: {}", why.lines().next().unwrap_or_default()));
            Ok(None)
        }
    }
}

/// Registers the server for Claude Code, and for each other agent whose folder is here.
fn register_agent() -> Result<()> {
    let files = [(".mcp.json", "mcpServers"), (".cursor/mcp.json", "mcpServers"), (".vscode/mcp.json", "servers")];
    // An npm package's program is not on the PATH.
    let is_from_npm = std::env::current_exe().is_ok_and(|path| path.iter().any(|part| part == "node_modules"));
    let (command, args) = if is_from_npm { ("npx", &["retake", "mcp"][..]) } else { ("retake", &["mcp"][..]) };
    let server = serde_json::json!({ "type": "stdio", "command": command, "args": args });
    for (path, key) in files.into_iter().filter(|file| file.0.split_once('/').is_none_or(|(folder, _)| taken(folder))) {
        let known = if taken(path) {
            serde_json::from_str(&fs::read_to_string(path)?).ok()
        } else {
            Some(serde_json::json!({}))
        };
        match known
            .filter(|known: &serde_json::Value| known.is_object() && (known[key].is_object() || known[key].is_null()))
        {
            None => {
                say(format_args!("   kept  {path}, which is not plain JSON: add \"retake\": {server} under \"{key}\""))
            }
            Some(known) if !known[key]["retake"].is_null() => say(format_args!("   kept  {path}")),
            Some(mut known) => {
                known[key]["retake"] = server.clone();
                files::write_atomically(Path::new(path), format!("{known:#}\n").as_bytes())?;
                say(format_args!("  added  retake to {path}"));
            }
        }
    }
    let codex = ".codex/config.toml";
    let known = if taken(codex) { fs::read_to_string(codex)? } else { String::new() };
    if taken(".codex") && !has_line(&known, "[mcp_servers.retake]") {
        let entry = format!("[mcp_servers.retake]\ncommand = {command:?}\nargs = {args:?}\n");
        files::write_atomically(Path::new(codex), format!("{known}\n{entry}").trim_start().as_bytes())?;
        say(format_args!("  added  retake to {codex}"));
    }
    for folder in [".claude", ".agents"] {
        create(&format!("{folder}/skills/retake/SKILL.md"), include_str!("starter/skill.md"))?;
    }
    Ok(())
}

fn add_test(manifest: &str) -> Result<()> {
    if create(TEST_FILE, include_str!("starter/features.rs.txt"))? && !has_line(manifest, "name=\"features\"") {
        let target = if manifest.contains("\r\n") { TEST_TARGET.replace('\n', "\r\n") } else { TEST_TARGET.into() };
        let appended =
            fs::File::options().append(true).open("Cargo.toml").and_then(|mut it| it.write_all(target.as_bytes()));
        appended.map_err(|cause| format!("could not add this to Cargo.toml: {cause}\n{TEST_TARGET}"))?;
        say("  added  a [[test]] section to Cargo.toml");
    }
    Ok(())
}

/// Differs between projects, and lies below the ports that systems hand out by themselves.
fn free_port() -> Result<u16> {
    let first = 20_000 + (std::process::id() % 10_000) as u16;
    let free = (first..first + 100).find(|&port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok());
    Ok(free.ok_or("found no free port for the sample page; pass --url")?)
}

/// Whether a line starts like this, spaces aside.
fn has_line(text: &str, start: &str) -> bool {
    text.lines().any(|line| line.replace([' ', '\t', '\u{feff}'], "").starts_with(start))
}

fn has_features() -> bool {
    let mut found = walkdir::WalkDir::new("features").into_iter().flatten();
    found.any(|entry| entry.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("feature")))
}

fn taken(path: &str) -> bool {
    fs::symlink_metadata(path).is_ok()
}

/// Says whether it wrote the file. It never replaces one.
fn create(path: &str, text: &str) -> Result<bool> {
    let free = !taken(path);
    if free {
        files::write_atomically(Path::new(path), text.as_bytes())
            .map_err(|cause| format!("could not write {path}: {cause}"))?;
    }
    say(format_args!("{:>7}  {path}", if free { "wrote" } else { "kept" }));
    Ok(free)
}
