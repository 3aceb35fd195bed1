use std::time::Duration;

use super::*;

const BASE: &str = "base_url: http://app.test\n";

fn read(source: &str, env: &[(&str, &str)], overrides: &Overrides, offline: bool) -> Result<Config, String> {
    let folder = tempfile::tempdir().unwrap();
    if !source.is_empty() {
        std::fs::write(folder.path().join(FILE), source).unwrap();
    }
    let lookup = |name: &str| env.iter().find(|(known, _)| *known == name).map(|(_, value)| (*value).to_owned());
    load::read(folder.path(), overrides, &lookup, offline).map_err(|error| error.to_string())
}

fn online(source: &str, env: &[(&str, &str)]) -> Result<Config, String> {
    read(source, env, &Overrides::default(), false)
}

fn with(rest: &str) -> Config {
    online(&format!("{BASE}{rest}"), &[]).unwrap()
}

fn at(base_url: &str) -> Config {
    Config::for_url(".", base_url.parse().unwrap())
}

#[test]
fn only_base_url_is_needed_however_the_file_was_saved() {
    let config =
        online("\u{feff}---\r\n'base_url': \"http://app.test\" # here\r\nsecrets:\r\npages:\r\n", &[]).unwrap();
    assert_eq!(config.base_url.as_str(), "http://app.test/");
    assert_eq!(config.browser.app_origin, Some(config.base_url.clone()));
    assert_eq!((config.timeouts.step, config.agent.max_actions), (Duration::from_secs(5), 40));
}

#[test]
fn a_fault_has_its_line_and_cause() {
    for (rest, expected) in [
        ("secret: [A]", "retake.yaml:2: `secret`: unknown key `secret`; did you mean `secrets`?"),
        (
            "browser:\n  locale: de\n  heded: true",
            "retake.yaml:4: `browser.heded`: unknown key `heded`; did you mean `headed`?",
        ),
        (
            "profiles:\n  ci:\n    timeout: {}",
            "retake.yaml:4: `timeout`: unknown key `timeout`; did you mean `timeouts`?",
        ),
        ("timeouts: {step: 5000}", ":2: `timeouts.step`: `5000` is not a duration with a unit"),
        ("reset: {post: /a, command: b}", ":2: `reset`: give exactly one of `post`, `command`"),
        ("reset: /a", ":2: `reset`: invalid type: string \"/a\", expected keys with values"),
        ("serve: {command: make && make run}", "`&&` needs a shell"),
        ("state: {get: /s, ignore: [now]}", "`now` is not a JSON Pointer"),
        ("secrets: [KEY=abc]", "never their values"),
        ("pages: {home: '${HOME_PAGE}'}", ":2: `pages.home`: the environment variable HOME_PAGE is not set"),
        ("pages: {home: '/t{worker}'}", "`{worker}` needs `workers`"),
        ("workers: 0", ":2: `workers`: expected a number from 1"),
        ("steps:\n  a: {command: b}\n  '^(a': {command: b}", "unclosed group"),
        ("hooks: {before: [{tags: '@a @b', command: c}]}", "`hooks.before.0`: cannot read the tag expression"),
        ("folders: {proposals: recordings/new}", "must be apart"),
        ("pages:\n\thome: /", "retake.yaml:3: "),
        ("base_url: http://other.test", "duplicate entry"),
    ] {
        let message = online(&format!("{BASE}{rest}"), &[]).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
    assert!(online("base_url: localhost:3000", &[]).unwrap_err().contains("must start with http://"));
    assert!(online("pages: {}", &[]).unwrap_err().contains("missing key `base_url`"));
}

#[test]
fn the_environment_fills_values_and_stays_text() {
    let source = "base_url: ${URL:-http://app.test}\nagent:\n  max_actions: ${MOST}\nvariables:\n  A: ${ODD} $${ODD}\n  PIN: 1234";
    let config = online(source, &[("URL", ""), ("MOST", "7"), ("ODD", "a: ${MOST}\n#")]).unwrap();
    assert_eq!((config.base_url.as_str(), config.agent.max_actions), ("http://app.test/", 7));
    assert_eq!(config.variables.values().collect::<Vec<_>>(), ["a: ${MOST}\n# ${ODD}", "1234"]);
}

#[test]
fn a_flag_beats_the_environment_which_beats_a_profile() {
    let source = "base_url: http://local.test\nserve: {folder: .}\nreset: {post: /r, timeout: 9s}\npages: {a: /a}\n\
        profiles:\n  far:\n    base_url: http://far.test\n    serve: null\n    reset: {command: wipe}\n    pages: {b: /b}";
    let far = online(source, &[("RETAKE_PROFILE", "far")]).unwrap();
    let reset = far.reset.unwrap();
    assert_eq!((far.base_url.as_str(), far.serve.is_none(), far.pages.len()), ("http://far.test/", true, 2));
    assert_eq!((reset.post, reset.timeout), (None, Duration::from_secs(9)));

    let env = [("RETAKE_PROFILE", "far"), ("RETAKE_BASE_URL", "http://env.test")];
    assert_eq!(online(source, &env).unwrap().base_url.as_str(), "http://env.test/");
    let flag = Overrides { profile: None, base_url: Some("http://flag.test".into()) };
    assert_eq!(read(source, &env, &flag, false).unwrap().base_url.as_str(), "http://flag.test/");
    assert!(online(source, &[("RETAKE_PROFILE", "near")]).unwrap_err().contains("no profile `near`; there are far"));
}

#[test]
fn offline_needs_no_file_and_no_environment() {
    let source =
        "base_url: ${URL}\nsecrets: [KEY]\nworkers: ${N}\nbrowser: {cdp_url: '${CDP}'}\nfolders: {features: specs}";
    assert_eq!(read(source, &[], &Overrides::default(), true).unwrap().folders.features, PathBuf::from("specs"));
    assert!(read("", &[], &Overrides::default(), true).is_ok());
    assert!(read("bse_url: x", &[], &Overrides::default(), true).is_err());
    assert!(online("", &[]).unwrap_err().contains("retake init"));
}

#[test]
fn secrets_must_be_set_for_a_run_and_are_never_shown() {
    let source = format!("{BASE}secrets: [KEY]\n");
    assert!(online(&source, &[("KEY", "")]).unwrap_err().ends_with("not set in the environment: KEY"));
    let config = online(&format!("{source}pages: {{a: '/${{KEY}}'}}"), &[("KEY", "opensesame")]).unwrap();
    assert_eq!(config.fresh_variables()["KEY"], "opensesame");
    assert!(!format!("{config:?}").contains("opensesame"));
    let config = online(&format!("{source}browser: {{headers: {{A: $KEY $KEYS}}}}"), &[("KEY", "opensesame")]).unwrap();
    assert_eq!(config.browser.headers["A"], "opensesame $KEYS");
    let message = online(&format!("{source}timeouts: {{step: '${{KEY}}'}}"), &[("KEY", "opensesame")]).unwrap_err();
    assert!(message.contains("`$KEY` is not a duration"), "{message}");
}

#[test]
fn unique_is_shared_within_a_run_and_new_in_the_next() {
    let config = with("variables: {NAME: 'u{unique}', EMAIL: 'u{unique}@example.test'}");
    let (first, second) = (config.fresh_variables(), config.fresh_variables());
    assert_eq!(first["EMAIL"], format!("{}@example.test", first["NAME"]));
    assert_ne!(first["NAME"], second["NAME"]);
}

#[test]
fn workers_run_together_only_on_data_of_their_own() {
    let ports = online("base_url: http://app.test:800{worker}\nreset: {post: /reset}\nworkers: 3", &[]).unwrap();
    let last = ports.for_worker(2);
    assert_eq!((ports.max_workers(), last.worker, last.base_url.port()), (3, 2, Some(8002)));
    assert_eq!(last.browser.app_origin, Some(last.base_url.clone()));

    let tenants = "workers: [{variables: {TEAM: red}}, {variables: {TEAM: blue}}]\n";
    assert_eq!(with(&format!("{tenants}reset: {{post: /reset/$TEAM}}")).max_workers(), 2);
    assert_eq!(with(&format!("{tenants}reset: {{post: /reset}}")).max_workers(), 1);
    assert_eq!(with("workers: 4\nreset: {command: wipe}").max_workers(), 1);
    assert!(with("").isolated() && !with("parallel: false").isolated() && !with("state: {get: /s}").isolated());
}

#[test]
fn paths_are_under_the_prefix_and_lead_back() {
    for (base, path, expected) in [
        ("http://a.test", "/x?y=1", "http://a.test/x?y=1"),
        ("http://a.test/app", "/x", "http://a.test/app/x"),
        ("http://a.test/app/", "x", "http://a.test/app/x"),
        ("http://a.test/app/", "/app/x", "http://a.test/app/x"),
        ("http://a.test/app/", "/apple", "http://a.test/app/apple"),
        ("http://a.test/app/", "/../x", "http://a.test/x"),
        ("http://a.test/v1.2", "/a:b", "http://a.test/v1.2/a:b"),
        ("http://a.test/app/index.html", "/x", "http://a.test/app/x"),
        ("http://a.test/app/index.html", "#/x", "http://a.test/app/index.html#/x"),
        ("http://a.test/app/", "https://b.test/x", "https://b.test/x"),
    ] {
        let (config, url) = (at(base), at(base).url(path).unwrap());
        assert_eq!(url.as_str(), expected);
        assert_eq!(config.url(&config.path_of(&url)).unwrap(), url);
    }
    assert_eq!(at("http://a.test/app/").path_of(&"http://a.test/app/x?y".parse().unwrap()), "/x?y");
}

#[test]
fn patterns_take_quoted_and_bare_values() {
    let arguments = |pattern: &str, step: &str| {
        let found = StepPattern::try_from(pattern.to_owned()).unwrap().arguments(step)?;
        Some(found.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(","))
    };
    for step in ["Ada King's plot (2) is \"a is b\"", "“Ada King”’s  PLOT (2) is 'a is b'"] {
        assert_eq!(arguments("{who}'s plot ({n}) is {what}", step).as_deref(), Some("who=Ada King,n=2,what=a is b"));
    }
    assert_eq!(arguments("a plot {name}", "a plot \"A\" beside \"B\""), None);
    assert_eq!(arguments("a plot \"{name}\"", "a plot A"), None);
    assert_eq!(arguments(r"^(\d+) (?<crop>\w+)", "3 leeks").as_deref(), Some("1=3,crop=leeks"));
    assert_eq!(arguments(r"^(\d+) leeks", "3 leeks rot"), None);
}

#[test]
fn the_manual_has_every_key_of_the_schema() {
    let (schema, manual) = (schema(), include_str!("../../../docs/configuration.md"));
    let sections = ["Reset", "State", "Serve", "Folders", "Person", "Request", "Hook", "Timeouts", "BrowserSettings"];
    for section in sections.map(|name| &schema["$defs"][name]).into_iter().chain([&schema]) {
        assert_eq!(section["additionalProperties"], false);
        for key in section["properties"].as_object().unwrap().keys() {
            assert!(manual.contains(&format!("{key}`")) || manual.contains(&format!("`{key}.")), "{key}");
        }
    }
}

#[test]
fn the_manuals_examples_load() {
    for manual in [include_str!("../../../docs/configuration.md"), include_str!("../../../docs/setup.md")] {
        for example in manual.split("```yaml").skip(1).filter_map(|rest| rest.split("```").next()) {
            read(example, &[], &Overrides::default(), true).unwrap_or_else(|error| panic!("{error}\n{example}"));
        }
    }
}

#[test]
fn origins_are_spelled_as_a_browser_spells_them() {
    assert_eq!(
        with("origins: ['HTTPS://Id.Test:443/', http://b.test:81/in]").origins,
        ["https://id.test", "http://b.test:81"]
    );
}
