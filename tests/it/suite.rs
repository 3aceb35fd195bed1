//! The project's own suite, judged by the sites' state.

use std::path::Path;

use retake_sites::Sites;

use crate::support::{Project, each};

/// The files in one of the project's folders, by their path from its root.
fn files(root: &Path, folder: &str) -> Vec<(String, String)> {
    let entries = walkdir::WalkDir::new(root.join(folder)).sort_by_file_name().into_iter().map(Result::unwrap);
    let read = |path: &Path| {
        (path.strip_prefix(root).unwrap().to_str().unwrap().to_owned(), std::fs::read_to_string(path).unwrap())
    };
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| read(entry.path())).collect()
}

fn own(folder: &str) -> Vec<(String, String)> {
    files(Path::new(env!("CARGO_MANIFEST_DIR")), folder)
}

#[test]
fn recording_again_gives_the_committed_bytes() {
    let sites = Sites::start();
    let project = Project::on(&sites, "");
    for (file, text) in own("features") {
        project.write(&file, &text);
    }
    project.retake("record").exits(0);
    let recorded = files(&project.path(""), "recordings");
    assert_eq!(recorded.len(), own("recordings").len());
    for (new, committed) in recorded.iter().zip(own("recordings")) {
        assert_eq!(*new, committed);
    }
    insta::assert_snapshot!("withdrawing", project.read("recordings/atm/withdrawing-cash.yaml"));
}

#[test]
fn replay_does_the_deed_with_no_model() {
    let sites = Sites::start();
    let project = Project::on(&sites, "");
    for (file, text) in [own("features"), own("recordings")].concat() {
        project.write(&file, &text);
    }
    let replay = |name: &str| {
        assert_eq!(each(&project.results(&format!("replay --name '^{name}$'"), 0), "model_calls"), [0]);
        sites.state()
    };
    insta::assert_snapshot!("after_withdrawing", format!("{:#}", replay("Withdrawing cash")["atm"]));
    insta::assert_snapshot!(
        "after_checking_out",
        format!("{:#}", replay("Checking out in seven steps")["shop"]["orders"])
    );
}
