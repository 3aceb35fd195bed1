//! Firefox, and the machines that users have.

use crate::support::{Pages, Ran, Visit};

#[test]
fn the_flag_and_the_variable_choose_firefox_and_a_missing_one_is_an_error() {
    let pages = Pages::start();
    let project = pages.project("", &[Visit("First", "", "open")]);
    for (args, chosen) in [("replay --browser firefox", "chromium"), ("doctor", "firefox")] {
        let mut command = project.command(args);
        command.env("FIREFOX", "no-such-firefox").env("RETAKE_BROWSER", chosen);
        Ran::of(&mut command).exits(2).says("$FIREFOX names no-such-firefox");
    }
}

#[test]
#[ignore = "needs Firefox"]
fn a_recording_replays_in_firefox_and_a_false_one_fails() {
    let pages = Pages::start();
    let project = pages.project("", &[Visit("First", "", "open"), Visit("Second", "", "shut")]);
    let results = project.results("replay --browser firefox", 1);
    assert_eq!(crate::support::each(&results, "status"), ["passed", "failed"]);
    project.retake("doctor --browser firefox").says("browser: Firefox/");
}

/// As a slim container has no certificates, and Windows gives a main thread little stack.
#[test]
#[cfg(target_os = "linux")]
fn a_replay_needs_no_certificates_and_little_main_stack() {
    let pages = Pages::start();
    let project = pages.project("", &[Visit("First", "", "open")]);
    project.write("certificates/none.pem", "");
    let mut command = project.program("sh");
    command.args(["-c", r#"ulimit -S -s 1024 && exec "$0" replay"#, env!("CARGO_BIN_EXE_retake")]);
    command
        .env("SSL_CERT_FILE", project.path("certificates/none.pem"))
        .env("SSL_CERT_DIR", project.path("certificates"));
    Ran::of(&mut command).exits(0).says("1 passed");
}
