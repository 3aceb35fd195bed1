//! Finds an installed Chrome or Chromium.

use std::path::{Path, PathBuf};

use super::Settings;
use crate::page::DriverError;

/// Builds with no window, which open a context several times faster.
const SHELLS: [&str; 3] = ["chromium-headless-shell", "chrome-headless-shell", "headless_shell"];
const BROWSERS: [&str; 6] =
    ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge"];

const INSTALL: &str = if cfg!(target_os = "macos") {
    "brew install --cask google-chrome"
} else if cfg!(windows) {
    "winget install Google.Chrome"
} else {
    "sudo apt-get install chromium chromium-headless-shell"
};

impl Settings {
    /// The browser that these settings start first.
    pub fn program(&self) -> Result<PathBuf, DriverError> {
        Ok(self.programs()?.remove(0))
    }

    /// The one that is named, or else all that are installed, best first. Never none.
    pub(super) fn programs(&self) -> Result<Vec<PathBuf>, DriverError> {
        if let Some(path) = std::env::var_os("CHROME").filter(|path| !path.is_empty()) {
            return Ok(vec![named("$CHROME", Path::new(&path))?]);
        }
        if let Some(path) = &self.path {
            return Ok(vec![named("browser.path", path)?]);
        }
        let shells = SHELLS.iter().filter(|_| !self.headed);
        let names = shells.chain(&BROWSERS).map(PathBuf::from);
        let found: indexmap::IndexSet<PathBuf> =
            names.chain(usual_places()).filter_map(|name| which::which(name).ok()).collect();
        let none =
            || format!("found no Chrome or Chromium. Set $CHROME to the path of one, or install one with: {INSTALL}");
        Some(Vec::from_iter(found)).filter(|found| !found.is_empty()).ok_or_else(|| DriverError::Launch(none()))
    }
}

fn named(source: &str, path: &Path) -> Result<PathBuf, DriverError> {
    which::which(path).map_err(|_| {
        DriverError::Launch(format!(
            "{source} names {}, which is not a program. Correct it, or install a browser with: {INSTALL}",
            path.display()
        ))
    })
}

fn usual_places() -> Vec<PathBuf> {
    let (roots, programs): (Vec<PathBuf>, &[&str]) = if cfg!(target_os = "macos") {
        (
            [PathBuf::from("/")].into_iter().chain(dirs::home_dir()).collect(),
            &[
                "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
                "Applications/Chromium.app/Contents/MacOS/Chromium",
                "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
            ],
        )
    } else if cfg!(windows) {
        let variables = ["ProgramFiles", "ProgramFiles(x86)", "LocalAppData"];
        (
            variables.iter().filter_map(std::env::var_os).map(PathBuf::from).collect(),
            &[
                r"Google\Chrome\Application\chrome.exe",
                r"Chromium\Application\chrome.exe",
                r"Microsoft\Edge\Application\msedge.exe",
            ],
        )
    } else {
        (vec![PathBuf::from("/")], &["opt/google/chrome/chrome", "snap/bin/chromium", "usr/lib/chromium/chromium"])
    };
    programs.iter().flat_map(|program| roots.iter().map(move |root| root.join(program))).collect()
}
