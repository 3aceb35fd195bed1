//! How time and memory grow with the suite and with the page. Linux only: `cargo bench [-- PART]`.

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use serde_json::Value;

const PAGE: &str = r#"<!doctype html><title>Bench</title><label>Word <input></label>
<button onclick="p.textContent = 'Said ' + document.querySelector('input').value">Say</button><p id="p"></p>"#;
const STEPS: [&str; 3] =
    [r#"When I fill in "Word" with "hi""#, r#"And I click "Say""#, r#"Then I should see "Said hi""#];
const RECORDED: [&str; 3] =
    ["do:\n  - fill: textbox \"Word\"\n    with: hi", "do:\n  - click: button \"Say\"", "expect:\n  - text: Said hi"];

struct Project(tempfile::TempDir);

struct Measured {
    seconds: f64,
    /// Peaks, in MB.
    own: u64,
    browser: u64,
}

impl Project {
    fn new(config: &str) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write("retake.yaml", config);
        project
    }

    fn serving(page: &str) -> Self {
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let project = Self::new(&format!("base_url: http://127.0.0.1:{port}\nserve: {{ folder: site }}\n"));
        project.write("site/index.html", page);
        project
    }

    /// With this many recorded scenarios, 20 to a feature.
    fn with_scenarios(count: usize) -> Self {
        let project = Self::serving(PAGE);
        let steps: String =
            STEPS.iter().zip(RECORDED).map(|(step, did)| format!("- step: {step}\n  {did}\n")).collect();
        for feature in 0..count / 20 {
            let scenarios: String = (0..20).map(|n| format!("Scenario: s{n}\n{}\n", STEPS.join("\n"))).collect();
            project.write(&format!("features/f{feature}.feature"), &format!("Feature: f\n{scenarios}"));
            for n in 0..20 {
                let recording = format!("format: 1\nscenario: s{n}\nsteps:\n{steps}end: true\n");
                project.write(&format!("recordings/f{feature}/s{n}.yaml"), &recording);
            }
        }
        project
    }

    fn write(&self, file: &str, text: &str) {
        let path = self.0.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(std::env::var("RETAKE_BIN").unwrap_or(env!("CARGO_BIN_EXE_retake").into()));
        command.args(args.split(' ')).current_dir(self.0.path()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    fn time(&self, args: &str) -> f64 {
        let start = Instant::now();
        assert!(self.command(args).status().unwrap().success(), "retake {args} failed");
        start.elapsed().as_secs_f64()
    }

    fn measure(&self, args: &str) -> Measured {
        let (start, mut child) = (Instant::now(), self.command(args).spawn().unwrap());
        let (mut own, mut browser) = (0, 0);
        while child.try_wait().unwrap().is_none() {
            own = own.max(kilobytes(child.id(), "status", "VmHWM:"));
            browser =
                browser.max(descendants(child.id()).iter().map(|&id| kilobytes(id, "smaps_rollup", "Pss:")).sum());
            std::thread::sleep(Duration::from_millis(500));
        }
        assert!(child.wait().unwrap().success(), "retake {args} failed");
        Measured { seconds: start.elapsed().as_secs_f64(), own: own / 1024, browser: browser / 1024 }
    }

    fn scenarios(&self, args: &str) -> Vec<Value> {
        self.time(&format!("{args} --jobs 1 --json out.json"));
        let mut results: Value = serde_json::from_slice(&fs::read(self.0.path().join("out.json")).unwrap()).unwrap();
        serde_json::from_value(results["scenarios"].take()).unwrap()
    }
}

fn kilobytes(process: u32, file: &str, field: &str) -> u64 {
    let text = fs::read_to_string(format!("/proc/{process}/{file}")).unwrap_or_default();
    text.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse().ok()).unwrap_or(0)
}

fn descendants(process: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let lists: String = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    let children = lists.split_whitespace().filter_map(|child| child.parse().ok());
    children.flat_map(|child| std::iter::once(child).chain(descendants(child))).collect()
}

/// One of the times of each step of a scenario, in milliseconds.
fn times(scenario: &Value, which: &str) -> Vec<f64> {
    scenario["steps"].as_array().unwrap().iter().map(|step| step["times"][which].as_f64().unwrap()).collect()
}

/// What each step took besides waiting for the browser and the app.
fn own_times(scenario: &Value) -> Vec<f64> {
    let steps = scenario["steps"].as_array().unwrap().iter().map(|step| step["duration_ms"].as_f64().unwrap());
    let waits = times(scenario, "browser").into_iter().zip(times(scenario, "app"));
    steps.zip(waits).map(|(whole, (browser, app))| whole - browser - app).collect()
}

fn scenarios() {
    for count in [100, 1000] {
        let Measured { seconds, own, browser } = Project::with_scenarios(count).measure("replay --jobs 1");
        println!("replay of {count} scenarios: {seconds:.1} s, retake {own} MB, browser {browser} MB");
    }
}

fn listing() {
    for count in [1000, 10_000] {
        let project = Project::with_scenarios(count);
        println!("{count} scenarios: list {:.2} s, check {:.2} s", project.time("list"), project.time("check"));
    }
}

fn pages() {
    for nodes in [5000, 50_000] {
        let row = |n| {
            format!(r#"<tr><td>Parcel {n}<td>Bay {}<td><button onclick="p.append('Sent {n}')">Send</button>"#, n % 7)
        };
        let rows = nodes / 5;
        let project = Project::serving(&format!("{PAGE}<table>{}</table>", (0..rows).map(row).collect::<String>()));
        let last = rows - 1;
        let steps = format!("{}\nWhen I click \"Send\" in the \"Parcel {last}\" row", STEPS[..2].join("\n"));
        project.write(
            "features/big.feature",
            &format!("Feature: f\nScenario: s\n{steps}\nThen I see \"Said hiSent {last}\""),
        );
        let slowest = |times: Vec<f64>| times.into_iter().take(3).fold(0.0, f64::max);
        let decision = slowest(times(&project.scenarios("record")[0], "decide"));
        let replayed = own_times(&project.scenarios("replay")[0]);
        let (check, action) = (replayed[3], slowest(replayed));
        println!("page of {nodes} elements: slowest decision {decision:.0} ms, slowest replayed action {action:.0} ms");
        println!("page of {nodes} elements: replayed check {check:.0} ms");
    }
}

fn decisions() {
    let sites = retake_sites::Sites::start();
    let project = Project::new(&format!("base_url: {}\nreset: {{ post: /reset }}\n", sites.url()));
    let shop = Path::new(env!("CARGO_MANIFEST_DIR")).join("features/shop.feature");
    project.write("features/shop.feature", &fs::read_to_string(shop).unwrap());
    let scenarios = project.scenarios("record");
    let mut steps: Vec<f64> = scenarios.iter().flat_map(|scenario| times(scenario, "decide")).collect();
    steps.sort_by(f64::total_cmp);
    println!("the shop's {} steps: median decision time {:.1} ms", steps.len(), steps[steps.len() / 2]);
    for scenario in scenarios.iter().filter(|scenario| scenario["name"].as_str().unwrap().contains("hecking out")) {
        let steps = times(scenario, "decide");
        println!("{}, {} steps: {:.0} ms of decision time", scenario["name"], steps.len(), steps.iter().sum::<f64>());
    }
}

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let parts: [(&str, fn()); 4] =
        [("listing", listing), ("pages", pages), ("decisions", decisions), ("scenarios", scenarios)];
    for (name, part) in parts {
        if wanted.is_empty() || wanted.iter().any(|one| one == name) {
            part();
        }
    }
}
