//! Pages for tests, as an indented list: `role/kind "name" = "value" [flags] .marks -> href: text`.

use std::sync::LazyLock;

use regex::Regex;

use super::{Flag, Node, Snapshot, snapshot::Choice};

static LINE: LazyLock<Regex> = LazyLock::new(|| {
    let form = r#"^( *)([a-z]+)(?:/(\w+))?(?: "(.*?)")?(?: = "(.*?)")?(?: \[(.*?)\])?(?: \.([a-z ]+))?(?: -> (\S+))?(?:: (.*))?$"#;
    Regex::new(form).expect("a valid pattern")
});

pub(crate) fn sketch(source: &str) -> Snapshot {
    let mut nodes = vec![Node { role: "document".into(), ..Node::default() }];
    for line in source.lines().filter(|line| !line.trim().is_empty()) {
        let found = LINE.captures(line).unwrap_or_else(|| panic!("not a node: {line}"));
        let field = |group: usize| found.get(group).map(|part| part.as_str().to_owned());
        let mut node = Node {
            depth: found[1].len().min(1000) as u16 + 1,
            role: found[2].into(),
            kind: field(3).unwrap_or_default(),
            name: field(4).unwrap_or_default(),
            value: field(5),
            marks: field(7).unwrap_or_default(),
            href: field(8).map(|path| format!("http://app.test{path}")),
            ..Node::default()
        };
        use Flag::*;
        let flags = [
            Hidden, Checked, Disabled, Selected, Collapsed, Required, Focused, Struck, Submit, Inert, Modal, Multiple,
            Busy,
        ];
        for flag in flags {
            node.set(flag, field(6).is_some_and(|flags| flags.contains(&format!("{flag:?}").to_lowercase())));
        }
        if node.is_select() {
            let labels = node.value.take().unwrap_or_default();
            node.options = labels.split('|').map(|label| Choice { label: label.into(), ..Choice::default() }).collect();
            node.options[0].selected = true;
            node.value = Some(node.options[0].label.clone());
        }
        let reads_name = node.is_pressable() || matches!(node.role.as_str(), "heading" | "columnheader");
        let text = field(9).or_else(|| field(4).filter(|_| reads_name));
        let run = text.map(|name| {
            let mut run = Node { depth: node.depth + 1, role: "text".into(), name, ..Node::default() };
            [Hidden, Struck, Inert].into_iter().for_each(|flag| run.set(flag, node.is(flag)));
            run.set(Break, true);
            run
        });
        nodes.extend(std::iter::once(node).chain(run));
    }
    nodes.iter_mut().zip(0..).for_each(|(node, id)| node.id = id);
    let mut page = Snapshot { url: "http://app.test/".into(), nodes, ..Snapshot::default() };
    page.link();
    page
}
