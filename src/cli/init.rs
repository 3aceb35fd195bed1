//! `init`.

use std::{
    fs,
    io::Write,
    net::{Ipv4Addr, TcpListener},
    path::Path,
};

use url::Url;

use super::Result;
use crate::{files, report::say, runner::Exit};

const TEST_FILE: &str = "tests/features.rs";
const TEST_TARGET: &str = "\n[[test]]\nname = \"features\"\nharness = false\n";

#[derive(clap::Args)]
pub(super) struct Args {
    /// Test the app at this address, instead of a sample page
    #[arg(long, value_parser = web_address, value_hint = clap::ValueHint::Url)]
    url: Option<Url>,
}

fn web_address(text: &str) -> std::result::Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("expected a whole address, such as http://localhost:3000")
}

pub(super) fn run(args: &Args, base_url: Option<&str>) -> Result {
    let url = args.url.clone().map(Ok).or(base_url.map(web_address)).transpose()?;
    // A sample that went with somebody's own configuration would only fail.
    if taken("retake.yaml") {
        say(format_args!("   kept  retake.yaml{}", if url.is_some() { ", so its base_url still holds" } else { "" }));
    } else if let Some(url) = url {
        create("retake.yaml", &include_str!("starter/app.yaml").replace("URL", url.as_str()))?;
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
    say("\nNext:\n  retake record    carry out the scenarios once, and save what was done");
    say("  retake replay    do it again, with no model");
    if let Some(manifest) = manifest {
        if !has_line(&manifest, "retake=") && !has_line(&manifest, "retake.") && !manifest.contains(".retake]") {
            say("  cargo add --dev retake --git URL    or --path FOLDER: where you got retake");
        }
        say("  cargo test       replay, with each scenario as a test");
    }
    Ok(Exit::Passed)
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
