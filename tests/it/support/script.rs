//! A `command` decider that gives fixed replies, and keeps the turns that it gets.

use serde_json::Value;

use super::{Notebook, Project};

const PROGRAM: &str = r#"while IFS= read -r turn; do
  printf '%s\n' "$turn" >> turns.jsonl
  reply=$(sed -n "$(wc -l < turns.jsonl | tr -d ' ')p" replies.jsonl)
  printf '%s\n' "${reply:-{\"pass\": \"no more\"\}}"
done"#;

impl Notebook {
    /// A project with one scenario, whose turns get these replies in order. They are written in YAML, one to a line.
    pub fn scripted(&self, config: &str, steps: &str, replies: &str) -> Project {
        let deciders = "deciders: { rules: false, services: [{ kind: command, run: [bash, decider.sh] }] }";
        let project = Project::at(&self.server.url, &format!("{deciders}\ntimeouts: {{ step: 1s }}\n{config}"));
        let json = |line: &str| format!("{}\n", serde_yaml::from_str::<Value>(line).expect(line));
        let replies: String = replies.lines().filter(|line| !line.trim().is_empty()).map(json).collect();
        project.write("decider.sh", PROGRAM).write("replies.jsonl", &replies);
        project.write("features/a.feature", &format!("Feature: A\nScenario: 1\n{steps}\n"));
        project
    }
}

impl Project {
    pub fn turns(&self) -> Vec<Value> {
        self.read("turns.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
