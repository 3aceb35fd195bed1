//! A project in a temporary folder, and the `retake` binary run in it.

mod board;
mod dashboard;
mod notebook;
mod pages;
mod script;
mod server;

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};

pub use board::Board;
pub use dashboard::Dashboard;
pub use notebook::Notebook;
pub use pages::{Pages, Visit};
use regex::Regex;
use retake_sites::Sites;
use serde_json::Value;
pub use server::Server;

pub struct Project(tempfile::TempDir);

impl Project {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `base_url`, and then `more` lines of `retake.yaml`.
    pub fn at(url: &str, more: &str) -> Self {
        let project = Self::empty();
        project.write("retake.yaml", &format!("base_url: {url}\n{more}\n"));
        project
    }

    /// For the ATM and the shop, with their `reset` and `state`.
    pub fn on(sites: &Sites, more: &str) -> Self {
        Self::at(&sites.url(), &format!("reset: {{ post: /reset }}\nstate: {{ get: /state }}\n{more}"))
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn write(&self, file: &str, text: &str) -> &Self {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
        self
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
    }

    pub fn json(&self, file: &str) -> Value {
        serde_json::from_str(&self.read(file)).unwrap()
    }

    /// A program to run in the folder, untouched by the variables that steer this run of the tests.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.0.path()).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        for name in [
            "RETAKE",
            "RETAKE_PROFILE",
            "RETAKE_BASE_URL",
            "RETAKE_TAGS",
            "RETAKE_LOG",
            "GITHUB_ACTIONS",
            "CLICOLOR_FORCE",
        ] {
            command.env_remove(name);
        }
        command
    }

    /// `retake` with these arguments, split as a shell would.
    pub fn command(&self, args: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_retake"));
        command.args(shell_words::split(args).unwrap());
        command
    }

    pub fn retake(&self, args: &str) -> Ran {
        Ran::of(&mut self.command(args))
    }

    /// Runs with `--json`, checks the exit code, and gives what was written.
    #[track_caller]
    pub fn results(&self, args: &str, code: i32) -> Value {
        self.retake(&format!("{args} --json results.json")).exits(code);
        self.json("results.json")
    }
}

/// One field of every scenario in `--json` output.
pub fn each<'a>(results: &'a Value, field: &str) -> Vec<&'a Value> {
    results["scenarios"].as_array().unwrap().iter().map(|scenario| &scenario[field]).collect()
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text) || self.stderr.contains(text), "no {text:?} in\n{}", self.text());
        self
    }

    /// Both streams, for a snapshot: without times, ports, or the line that a slow machine adds.
    pub fn text(&self) -> String {
        let varying =
            [(r"(?m)^waiting for .*\n", ""), (r"\b\d+(\.\d+)? s\b", "N s"), (r"(127\.0\.0\.1):\d+", "$1:PORT")];
        varying.into_iter().fold(format!("{}{}", self.stdout, self.stderr), |text, (pattern, steady)| {
            Regex::new(pattern).unwrap().replace_all(&text, steady).into_owned()
        })
    }
}
