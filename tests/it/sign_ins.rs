//! One-time codes, imported sessions, and emails in a real Mailpit.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{
    Form, Router,
    http::{HeaderMap, header},
    response::{Html, Redirect},
    routing::{get, post},
};
use serde_json::json;

use crate::support::{Project, Ran, Server};

type Fields = Form<HashMap<String, String>>;

const QUIET: &str = "deciders: { embedded: { enabled: false } }\ntimeouts: { step: 2s }\nreset: { post: /reset }";
const REPORTS: &str = "-v --json out.json --junit out.xml --report report";
const CODE_FORM: &str =
    "<form method=post action=/code><label>Code <input name=code></label><button>Go</button></form>";

fn serve(router: Router) -> Server {
    Server::start(router.route("/reset", post(async || "")))
}

#[track_caller]
fn assert_unwritten(project: &Project, output: &str, secrets: &[String]) {
    assert!(!secrets.is_empty());
    project.write("output.log", output);
    let files = walkdir::WalkDir::new(project.path("")).into_iter().flatten().filter(|it| it.path().is_file());
    for file in files.filter(|file| file.file_name() != "session.json") {
        let text = String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).into_owned();
        assert!(!secrets.iter().any(|secret| text.contains(secret)), "a secret is in {}", file.path().display());
    }
}

#[test]
fn a_one_time_code_is_typed_and_never_written() {
    let typed = Arc::new(Mutex::new(Vec::new()));
    let log = typed.clone();
    let check = async move |Form(fields): Fields| {
        let totp = totp_rs::Builder::new().with_secret(*b"12345678901234567890").build().unwrap();
        log.lock().unwrap().push(fields["code"].clone());
        let verdict = if totp.check_current(&fields["code"]).is_some() { "Welcome" } else { "Go away" };
        Html(format!("<h1>{verdict}</h1><p>You typed {}", fields["code"]))
    };
    let server = serve(Router::new().route("/", get(Html(CODE_FORM))).route("/code", post(check)));
    let project = Project::at(&server.url, &format!("{QUIET}\nsecrets: [KEY]\ntotp: {{ OTP: $KEY }}"));
    let steps = "When I fill in \"Code\" with \"$OTP\"\nAnd I click \"Go\"\nThen I see \"Welcome\"";
    project.write("features/a.feature", &format!("Feature: A\nScenario: In\n{steps}\n"));
    let run = |args: &str, key| Ran::of(project.command(&format!("{args} {REPORTS}")).env("KEY", key));
    run("record", "1!").exits(2).says("base32");
    run("record", "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ").exits(0);
    let refused = run("replay", "JBSWY3DPEHPK3PXP").exits(1);
    assert!(project.read("out.json").contains("You typed $OTP"));
    assert_unwritten(&project, &refused.text(), &typed.lock().unwrap());
}

#[test]
fn a_session_comes_from_a_playwright_file() {
    const TOKEN: &str = "f3a9c1d7e5b2486fa0c4";
    let home = async |headers: HeaderMap| match headers.get(header::COOKIE) {
        Some(cookie) if *cookie == format!("sid={TOKEN}") => Html(format!(
            "<p>Session {TOKEN}<h1></h1><script>document.querySelector('h1').append('Hi ', localStorage.who)</script>"
        )),
        _ => Html("<form><input type=password aria-label=Password><button>Sign in</button></form>".into()),
    };
    let server = serve(Router::new().route("/", get(home)));
    let project = Project::at(&server.url, &format!("{QUIET}\npeople: {{ clerk: {{ storage_state: session.json }} }}"));
    let save = |token: &str, who: &str| {
        let cookie = json!({
            "name": "sid", "value": token, "domain": "127.0.0.1", "path": "/", "expires": -1,
            "httpOnly": true, "secure": false, "sameSite": "Lax",
        });
        let origin = json!({ "origin": server.url, "localStorage": [{ "name": "who", "value": who }] });
        project.write("session.json", &format!("\u{feff}{}", json!({ "cookies": [cookie], "origins": [origin] })))
    };
    let steps = "Given I am signed in as the clerk\nThen I see \"Hi clerk\"";
    project.write("features/a.feature", &format!("Feature: A\nScenario: In\n{steps}\n"));
    project.retake("record").exits(2).says("session.json");
    save(TOKEN, "clerk").retake("record").exits(0);
    project.write(
        "features/b.feature",
        &format!("Feature: B\nScenario: Unnamed\n{}\n", steps.replace(" as the clerk", "")),
    );
    project.retake("record").exits(0);
    save("stale", "clerk").retake("replay").exits(1).says("clerk was not signed in");
    let failed = save(TOKEN, "other").retake(&format!("replay {REPORTS}")).exits(1);
    assert!(project.read("out.json").contains("Session $SESSION"));
    assert_unwritten(&project, &failed.text(), &[TOKEN.into()]);
}

struct Mailpit {
    child: Child,
    web: u16,
    smtp: u16,
    _data: tempfile::TempDir,
}

impl Mailpit {
    /// From the PATH, or else from conda-forge.
    fn program() -> PathBuf {
        let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mailpit");
        let program = which::which("mailpit").unwrap_or(prefix.join("bin/mailpit"));
        if !program.exists() {
            let create = ["create", "--yes", "--quiet", "--channel", "conda-forge", "mailpit", "--prefix"];
            let installed = Command::new("micromamba").args(create).arg(prefix).status();
            assert!(installed.expect("install mailpit or micromamba").success());
        }
        program
    }

    fn start() -> Self {
        let mut command = Command::new(Self::program());
        let ports = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [web, smtp] = ports.map(|port| port.local_addr().unwrap().port());
        let data = tempfile::tempdir().unwrap();
        command.args([format!("--listen=127.0.0.1:{web}"), format!("--smtp=127.0.0.1:{smtp}")]);
        command.args(["--disable-version-check", "--smtp-disable-rdns", "--database"]).arg(data.path().join("mail"));
        let mut mailpit = Self { child: command.stdout(Stdio::null()).spawn().unwrap(), web, smtp, _data: data };
        while [web, smtp].into_iter().any(|port| TcpStream::connect(("127.0.0.1", port)).is_err()) {
            assert!(mailpit.child.try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(50));
        }
        mailpit
    }
}

impl Drop for Mailpit {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn send(smtp: u16, to: &str, html: &str) {
    let mut stream = TcpStream::connect(("127.0.0.1", smtp)).unwrap();
    let mut answers = BufReader::new(stream.try_clone().unwrap()).lines();
    let body = format!("To: {to}\r\nSubject: Hello\r\nContent-Type: text/html\r\n\r\n{html}\r\n.");
    for line in ["HELO app", "MAIL FROM:<app@example.com>", &format!("RCPT TO:<{to}>"), "DATA", &body, "QUIT"] {
        assert!(answers.next().unwrap().unwrap().starts_with(['2', '3']));
        stream.write_all(format!("{line}\r\n").as_bytes()).unwrap();
    }
}

#[test]
#[ignore = "installs Mailpit"]
fn the_link_and_the_code_come_from_the_new_email() {
    let mailpit = Mailpit::start();
    let (smtp, sent) = (mailpit.smtp, Arc::new(Mutex::new(Vec::<String>::new())));
    let (outbox, latest) = (sent.clone(), sent.clone());
    let ask = async move |headers: HeaderMap, Form(fields): Fields| {
        let (mut sent, host) = (outbox.lock().unwrap(), headers[header::HOST].to_str().unwrap());
        let [code, token] = [(739_201 + sent.len()).to_string(), format!("k7q2zp{}x", sent.len())];
        let links =
            format!("<a href='http://{host}/'>Home</a> <a href='http://{host}/code?a=1&amp;code={token}'>Enter</a>");
        if fields["email"] != "lost@example.com" {
            send(smtp, &fields["email"], &format!("<p>Your code is <b>{code}</b></p>{links}"));
            send(smtp, "admin@example.com", "<p>Your code is 111222");
            sent.extend([code, token]);
        }
        Redirect::to("/sent")
    };
    let check = async move |Form(fields): Fields| {
        let is_right = latest.lock().unwrap().iter().rev().take(2).any(|sent| *sent == fields["code"]);
        Html(format!("<h1>{}</h1><p>You gave {}", if is_right { "Welcome" } else { "Go away" }, fields["code"]))
    };
    let form = "<form method=post><label>Email <input name=email></label><button>Send</button></form>";
    let pages = Router::new().route("/", get(Html(form)).post(ask)).route("/sent", get(Html(CODE_FORM)));
    let server = serve(pages.route("/code", get(check.clone()).post(check)));
    let inbox = format!("inbox: {{ mailpit: 'http://127.0.0.1:{}', timeout: 1s }}", mailpit.web);
    let project = Project::at(&server.url, &format!("{QUIET}\n{inbox}\nvariables: {{ EMAIL: '${{WHO}}' }}"));
    let feature = r#"Feature: A
  Background:
    When I fill in "Email" with "$EMAIL"
    And I click "Send"
  Scenario: Link
    When I follow the link in the email to "$EMAIL"
    Then I see "Welcome"
  Scenario: Code
    When I enter the code from the email to "$EMAIL"
    And I click "Go"
    Then I see "Welcome"
"#;
    project.write("features/a.feature", feature);
    let run = |args: &str, who| Ran::of(project.command(&format!("{args} {REPORTS}")).env("WHO", who));
    run("record", "new@example.com").exits(0);

    send(smtp, "lost@example.com", &format!("<a href='{}/code?code=old'>Enter</a>", server.url));
    run("replay --name Link", "lost@example.com").exits(1).says("no new email to lost@example.com");

    for file in ["recordings/a/link.yaml", "recordings/a/code.yaml"] {
        let falsify =
            |line: &str| if line.contains("step:") { line.into() } else { line.replace("Welcome", "Goodbye") };
        project.write(file, &project.read(file).split_inclusive('\n').map(falsify).collect::<String>());
    }
    let failed = run("replay", "new@example.com").exits(1);
    assert!(["You gave $EMAIL_TOKEN", "You gave $EMAIL_CODE"].iter().all(|it| project.read("out.json").contains(it)));
    assert_unwritten(&project, &failed.text(), &sent.lock().unwrap());

    project.write("features/a.feature", &feature.replace(" to \"$EMAIL\"", ""));
    run("record --name Code", "new@example.com").exits(1).says("admin@example.com, new@example.com");
    drop(mailpit);
    run("record", "new@example.com").exits(2).says("Mailpit cannot be read");
}
