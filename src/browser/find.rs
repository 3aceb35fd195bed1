//! Finds an installed browser.

use std::path::{Path, PathBuf};

use super::{Name, Settings};
use crate::page::DriverError;

/// Where one kind of browser is found.
struct Family {
    title: &'static str,
    variable: &'static str,
    /// Builds with no window, which open a context several times faster.
    shells: &'static [&'static str],
    commands: &'static [&'static str],
    /// On macOS, Windows and Linux.
    places: [&'static [&'static str]; 3],
    install: [&'static str; 3],
}

const SYSTEM: usize = if cfg!(target_os = "macos") {
    0
} else if cfg!(windows) {
    1
} else {
    2
};

const CHROMIUM: Family = Family {
    title: "Chrome or Chromium",
    variable: "CHROME",
    shells: &["chromium-headless-shell", "chrome-headless-shell", "headless_shell"],
    commands: &["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge"],
    places: [
        &[
            "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
            "Applications/Chromium.app/Contents/MacOS/Chromium",
            "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
        ],
        &[
            r"Google\Chrome\Application\chrome.exe",
            r"Chromium\Application\chrome.exe",
            r"Microsoft\Edge\Application\msedge.exe",
        ],
        &["opt/google/chrome/chrome", "snap/bin/chromium", "usr/lib/chromium/chromium"],
    ],
    install: [
        "brew install --cask google-chrome",
        "winget install Google.Chrome",
        "sudo apt-get install chromium chromium-headless-shell",
    ],
};

const FIREFOX: Family = Family {
    title: "Firefox",
    variable: "FIREFOX",
    shells: &[],
    commands: &["firefox", "firefox-esr"],
    places: [
        &["Applications/Firefox.app/Contents/MacOS/firefox"],
        &[r"Mozilla Firefox\firefox.exe"],
        &["opt/firefox/firefox", "snap/bin/firefox"],
    ],
    install: ["brew install --cask firefox", "winget install Mozilla.Firefox", "sudo apt-get install firefox-esr"],
};

impl Settings {
    /// The browser that these settings start first.
    pub fn program(&self) -> Result<PathBuf, DriverError> {
        Ok(self.programs()?.remove(0))
    }

    /// The one that is named, or else all that are installed, best first. Never none.
    pub(super) fn programs(&self) -> Result<Vec<PathBuf>, DriverError> {
        let family = match self.name {
            Name::Chromium => CHROMIUM,
            Name::Firefox => FIREFOX,
        };
        let Family { title, variable, .. } = family;
        if let Some(path) = std::env::var_os(variable).filter(|path| !path.is_empty()) {
            return Ok(vec![family.named(&format!("${variable}"), Path::new(&path))?]);
        }
        if let Some(path) = &self.path {
            return Ok(vec![family.named("browser.path", path)?]);
        }
        let shells = family.shells.iter().filter(|_| !self.headed);
        let names = shells.chain(family.commands).map(PathBuf::from);
        let found: indexmap::IndexSet<PathBuf> =
            names.chain(family.usual_places()).filter_map(|name| which::which(name).ok()).collect();
        let install = family.install[SYSTEM];
        let none = || format!("found no {title}. Set ${variable} to the path of one, or install one with: {install}");
        Some(Vec::from_iter(found)).filter(|found| !found.is_empty()).ok_or_else(|| DriverError::Launch(none()))
    }
}

impl Family {
    fn named(&self, source: &str, path: &Path) -> Result<PathBuf, DriverError> {
        which::which(path).map_err(|_| {
            DriverError::Launch(format!(
                "{source} names {}, which is not a program. Correct it, or install a browser with: {}",
                path.display(),
                self.install[SYSTEM]
            ))
        })
    }

    fn usual_places(&self) -> Vec<PathBuf> {
        let roots: Vec<PathBuf> = if cfg!(windows) {
            let variables = ["ProgramFiles", "ProgramFiles(x86)", "LocalAppData"];
            variables.iter().filter_map(std::env::var_os).map(PathBuf::from).collect()
        } else {
            [PathBuf::from("/")].into_iter().chain(dirs::home_dir().filter(|_| cfg!(target_os = "macos"))).collect()
        };
        self.places[SYSTEM].iter().flat_map(|program| roots.iter().map(move |root| root.join(program))).collect()
    }
}
