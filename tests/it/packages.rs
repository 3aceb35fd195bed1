//! Lets a test's project use the npm packages of this repository.

use crate::support::Project;

impl Project {
    pub fn link_packages(&self) -> &Self {
        #[cfg(unix)]
        use std::os::unix::fs::symlink;
        #[cfg(windows)]
        use std::os::windows::fs::symlink_dir as symlink;
        symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/node_modules"), self.path("node_modules")).unwrap();
        self
    }
}
