//! Writing to the terminal and to report files.

use std::{
    fmt::Display,
    io::{self, Write},
    path::Path,
};

use console::Style;
use serde::Serialize;

use super::Error;
use crate::plumbing::files;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stream {
    Out,
    Err,
}

impl Stream {
    /// A reader that has gone, as `head` does, is no reason to stop the run.
    pub fn line(self, text: impl Display) {
        let line = format!("{text}\n");
        let _ = match self {
            Self::Out => io::stdout().write_all(line.as_bytes()),
            Self::Err => io::stderr().write_all(line.as_bytes()),
        };
    }

    /// Colours only when this stream is a terminal.
    pub fn style(self) -> Style {
        if self == Self::Err { Style::new().for_stderr() } else { Style::new() }
    }

    pub fn error(self, message: impl Display) {
        let label = self.style().red().bold().apply_to("error:");
        self.line(format_args!("{label} {}", printable(&message.to_string())));
    }
}

/// Prints a line to standard output, whatever it holds.
pub(crate) fn say(text: impl Display) {
    Stream::Out.line(printable(&text.to_string()));
}

pub(crate) fn complain(error: impl Display) {
    Stream::Err.error(error);
}

/// Spells out whatever would let a page's text drive a terminal or a CI log, or make XML invalid.
pub(crate) fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let rest = line.trim_start_matches(|c: char| c.is_whitespace() && !c.is_control() || c == '\t');
        out += &line[..line.len() - rest.len()];
        if rest.starts_with("::") {
            out.push('\\');
        }
        for c in rest.replace("##[", "##\\[").chars() {
            let unusable = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}');
            if unusable || (c.is_control() && c != '\n' && c != '\t') {
                out.extend(c.escape_default());
            } else {
                out.push(c);
            }
        }
    }
    out
}

/// `1 scenario`, `2 scenarios`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn seconds(milliseconds: u64) -> String {
    let decimals = if milliseconds < 10_000 { 2 } else { 1 };
    format!("{:.decimals$} s", milliseconds as f64 / 1000.0)
}

pub(crate) fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}

/// Writes a report file whole or not at all. `-` is standard output.
pub(crate) fn save(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let written = if is_stdout(path) { io::stdout().write_all(bytes) } else { files::write_atomically(path, bytes) };
    match written {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Error { path: path.into(), cause }),
        _ => Ok(()),
    }
}

pub(crate) fn save_json(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    let mut bytes =
        serde_json::to_vec_pretty(value).map_err(|cause| Error { path: path.into(), cause: cause.into() })?;
    bytes.push(b'\n');
    save(path, &bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_drive_a_terminal_or_a_ci_log() {
        assert_eq!(printable("a\x1b[2J\rb\u{202e}\0"), r"a\u{1b}[2J\rb\u{202e}\u{0}");
        assert_eq!(printable("ok\n  ::error::x ##[group]"), "ok\n  \\::error::x ##\\[group]");
        assert_eq!(printable("  Größe\t日本語 a::b\n"), "  Größe\t日本語 a::b\n");
    }
}
