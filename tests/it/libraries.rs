//! The popular editors and Select2, as their makers ship them. Run `npm ci` first, and then these with `--ignored`.

use axum::{Router, response::Html, routing::get};
use tower_http::services::ServeDir;

use crate::support::{Project, Server};

const CODE: &str = "if (a) {\n  call([1, \"two\"]);\n}";

/// Carries one action out on a page whose `read()` gives what the library itself holds.
fn check(page: &str, action: &str, expected: &str) {
    let page = format!(
        "<!doctype html><meta charset=utf-8><div id=box style='height:320px'></div>{page}
        <button onclick='out.textContent = encodeURIComponent(read())'>Read</button><p id=out role=status>"
    );
    let modules = ServeDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/node_modules"));
    let server = Server::start(Router::new().route("/", get(Html(page))).fallback_service(modules));
    let project = Project::at(&server.url, "timeouts: { step: 20s }");
    let expected = percent_encoding::utf8_percent_encode(expected, percent_encoding::NON_ALPHANUMERIC).to_string();
    let expected = expected.replace("%28", "(").replace("%29", ")");
    let steps = format!(
        "- step: When I edit\n  do:\n  - {action}\n  - click: button \"Read\"\n  expect:\n  - value: status last\n    is: '{expected}'"
    );
    project.write("features/a.feature", "Feature: A\nScenario: 1\nWhen I edit\n");
    project.write("recordings/a/1.yaml", &format!("format: 2\nscenario: '1'\nsteps:\n{steps}\nend: true\n"));
    project.retake("replay").exits(0);
}

fn fill(page: &str) {
    check(page, &format!("{{ fill: textbox, with: {} }}", serde_json::json!(CODE.replace('{', "{{"))), CODE);
}

#[test]
#[ignore = "needs `npm ci`"]
fn codemirror_5() {
    fill("<link rel=stylesheet href=/codemirror5/lib/codemirror.css><script src=/codemirror5/lib/codemirror.js></script>
        <script src=/codemirror5/addon/edit/closebrackets.js></script>
        <script>const it = CodeMirror(box, { value: 'old\\ntext', autoCloseBrackets: true }), read = () => it.getValue()</script>");
}

#[test]
#[ignore = "needs `npm ci`"]
fn codemirror_6() {
    let imports = serde_json::json!({ "imports": {
        "@codemirror/view": "/@codemirror/view/dist/index.js",
        "@codemirror/state": "/@codemirror/state/dist/index.js",
        "@marijn/find-cluster-break": "/@marijn/find-cluster-break/src/index.js",
        "style-mod": "/style-mod/src/style-mod.js",
        "w3c-keyname": "/w3c-keyname/index.js",
        "crelt": "/crelt/index.js",
    }});
    fill(&format!("<script type=importmap>{imports}</script><script type=module>import {{ EditorView }} from '@codemirror/view';
        const it = new EditorView({{ doc: 'old\\ntext', parent: box }}); window.read = () => it.state.doc.toString()</script>"));
}

#[test]
#[ignore = "needs `npm ci`"]
fn ace() {
    fill("<script src=/ace-builds/src-min-noconflict/ace.js></script>
        <script>const it = ace.edit(box, { value: 'old\\ntext', mode: 'ace/mode/javascript' }), read = () => it.getValue()</script>");
}

#[test]
#[ignore = "needs `npm ci`"]
fn monaco() {
    fill("<script src=/monaco-editor/min/vs/loader.js></script><script>require.config({ paths: { vs: '/monaco-editor/min/vs' } });
        require(['vs/editor/editor.main'], () => { const it = monaco.editor.create(box, { value: 'old\\ntext', language: 'c' }); window.read = () => it.getValue() })</script>");
}

#[test]
#[ignore = "needs `npm ci`"]
fn select2() {
    let page = |kind| {
        format!("<link rel=stylesheet href=/select2/dist/css/select2.css><script src=/jquery/dist/jquery.js></script><script src=/select2/dist/js/select2.js></script>
            <label for=list>Country</label><select id=list {kind} style='width:300px'><option>Chile<option>Peru<option>Togo</select>
            <script>$(list).select2(); const read = () => $(list).val()</script>")
    };
    check(&page(""), "{ select: combobox, options: [Peru] }", "Peru");
    check(&page("multiple"), "{ select: combobox, options: [Chile, Togo] }", "Chile,Togo");
}
