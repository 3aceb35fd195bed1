//! The widgets and claims of business apps, each recorded through a program and then replayed.

use crate::support::Notebook;

/// Each line is a step, ` => ` and its one action or check.
fn record(page: &str, config: &str, script: &str) -> crate::support::Ran {
    let lines: Vec<(&str, &str)> = script.lines().filter_map(|line| line.trim().split_once(" => ")).collect();
    let reply = |(step, entry): &(&str, &str)| {
        format!("{{ {}: [{{ {entry} }}] }}\n", if step.starts_with("Then") { "expect" } else { "do" })
    };
    let steps: Vec<&str> = lines.iter().map(|line| line.0).collect();
    let app = Notebook::start(&[("/", page), ("/next", "<h1>Next</h1>")]);
    app.scripted(config, &steps.join("\n"), &lines.iter().map(reply).collect::<String>()).retake("record")
}

const LISTS: &str = r#"<ul role=listbox aria-label=Days aria-multiselectable=true id=days>
    <li role=option aria-selected=true>Mon<li role=option aria-selected=false>Tue<li role=option aria-selected=false>Wed</ul>
    <div role=combobox aria-label=Size aria-expanded=false tabindex=0 id=size>Pick one</div><div id=pop></div>
    <ul role=tree><li role=treeitem aria-expanded=false tabindex=0 id=docs>Docs</li><li role=treeitem aria-expanded=false>Stuck</ul>
    <script>
    days.onclick = (e) => { for (const it of days.children) it.ariaSelected = it == e.target ? !e.ctrlKey || it.ariaSelected == 'false' : e.ctrlKey && it.ariaSelected };
    const shut = () => { pop.innerHTML = ''; size.ariaExpanded = false };
    size.onclick = () => { size.ariaExpanded = true; pop.innerHTML = '<ul role=listbox><li role=option>Small<li role=option>Large<li role=option>Broken</ul>' };
    pop.onclick = (e) => { if (e.target.textContent != 'Broken') size.textContent = e.target.textContent; shut() };
    onkeydown = (e) => { if (e.key == 'Escape') shut(); if (e.key == 'ArrowRight' && e.target == docs) docs.ariaExpanded = true };
    </script>"#;

#[test]
fn lists_and_trees_that_scripts_make() {
    record(
        LISTS,
        "",
        r#"
        When I select "Tue" and "Wed" from "Days" => select: 'listbox "Days"', options: [Tue, Wed]
        Then 2 options are selected => count: option where selected, is: 2
        Then "Mon" is not selected => state: 'option "Mon"', is: selected, not: true
        Then "Size" offers "Large" => offers: Large, in: 'combobox "Size"'
        When I select "Large" from "Size" => select: 'combobox "Size"', options: [Large]
        Then "Size" is "Large" => value: 'combobox "Size"', is: Large
        When I expand "Docs" => expand: 'treeitem "Docs"'
    "#,
    )
    .exits(0);
}

#[test]
fn an_action_that_does_not_take_fails() {
    record(LISTS, "", r#"When I expand "Stuck" => expand: 'treeitem "Stuck"'"#).exits(1).says("did not take");
    record(LISTS, "", r#"When I select "Broken" from "Size" => select: 'combobox "Size"', options: [Broken]"#)
        .exits(1)
        .says("as chosen");
    let short = r#"When I type "abcdef" into "Code" => fill: 'textbox "Code"', with: abcdef"#;
    record("<label>Code <input maxlength=4></label>", "", short).exits(1).says("it holds \"abcd\"");
    record(
        "<label>Code <input oninput=\"value = value.toUpperCase().replace(/^(...)(\\w)/, '$1-$2')\"></label>",
        "",
        short,
    )
    .exits(0);
}

#[test]
fn held_keys_the_clipboard_and_dates() {
    let page = r#"<button onclick="out.textContent = event.shiftKey ? 'Range' : 'One'">Row</button><p id=out></p><p>JOIN-7</p>
        <label>Guests <input onpaste="out.textContent = 'Pasted'"></label><label>Due <input type=date></label>"#;
    record(
        page,
        "",
        r#"
        When I shift-click "Row" => click: 'button "Row"', holding: [Shift]
        Then I see "Range" => text: Range
        When I copy "JOIN-7" => copy: 'text "JOIN-7"'
        Then the clipboard holds "JOIN-7" => clipboard: JOIN-7
        When I paste into "Guests" => paste: 'textbox "Guests"'
        Then I see "Pasted" => text: Pasted
        When I enter 15 March 2031 in "Due" => fill: 'textbox "Due"', with: 15 March 2031
        Then the "Due" field holds "2031-03-15" => value: 'textbox "Due"', is: '2031-03-15'
    "#,
    )
    .exits(0);
}

#[test]
fn the_pages_clock() {
    let page = "<p id=day></p><p id=out></p><script>setInterval(() => day.textContent = 'Year ' + new Date().getFullYear(), 50);
        setTimeout(() => out.textContent = 'Session over', 3600e3)</script>";
    record(
        page,
        "browser: { clock: 2031-03-04 09:00 }",
        r#"
        Then I see "Year 2031" => text: Year 2031
        When 2 hours pass => advance: 2 hours
        Then I see "Session over" => text: Session over
        When it turns 1 May 2040 => clock: 1 May 2040
        Then I see "Year 2040" => text: Year 2040
    "#,
    )
    .exits(0);
}

#[test]
fn staying_or_leaving() {
    let page = "<h1>Draft</h1><a href=/next>Away</a><script>onbeforeunload = (e) => e.preventDefault()</script>";
    record(
        page,
        "",
        r#"
        When I click "Away" => click: 'link "Away"'
        When I choose to stay => click: 'button "Cancel"'
        Then I see "Draft" => text: Draft
        When I click "Away" => click: 'link "Away"'
        Then I see "Next" => text: Next
    "#,
    )
    .exits(0);
}

#[test]
fn a_pop_up_that_its_opener_writes() {
    let page = "<button onclick=\"const doc = window.open('about:blank').document, root = doc.createElement('html');
        root.innerHTML = '<body><h1>Receipt</h1></body>'; setTimeout(() => doc.replaceChild(root, doc.documentElement), 50)\">Print</button>";
    record(page, "", "When I click \"Print\" => click: 'button \"Print\"'\nThen I see \"Receipt\" => text: Receipt")
        .exits(0);
}

const REPORT: &str = r#"<html lang=de><h2>Stock</h2><table><tr><th rowspan=2>Title<th colspan=2>Copies<tr><th>Held<th>Sold
    <tr><td>Dunes<td>31<td>205<tr><td>Tides<td>4<td>9<tfoot><tr><th>Total<td>35<td>214</table>
    <h2>Money</h2><dl><dt>Balance<dd>1.480,50 €<dt>Points<dd id=points>10</dl><a href=/next class="big hot">More</a>
    <button onclick="points.textContent = 15">Earn</button><form><label>Email <input type=email required></label><button>Send</button></form>"#;

#[test]
fn tables_numbers_and_the_other_checks() {
    record(
        REPORT,
        "",
        r#"
        Then "Dunes" has a Sold of 205 => labelled: Sold, is: '205', in: 'row "Dunes"'
        Then the table has 2 rows => count: row, is: 2
        Then 1 row has a Held of 4 => count: 'row where "Held" is "4"', is: 1
        Then the Balance is more than 1000 => amount: Balance, above: '1000'
        Then there is no "More" link under "Stock" => shows: 'link "More" under "Stock"', not: true
        Then "More" leads to "/next" => attribute: href, of: 'link "More"', is: /next
        Then "More" has the class "hot" => attribute: class, of: 'link "More"', contains: hot
        When I note the Points => remember: points, from: { label: Points }
        When I click "Earn" => click: 'button "Earn"'
        Then the Points went up by 5 => changed: points, by: '5', from: { label: Points }
        When I click "Send" => click: 'button "Send"'
        Then "Email" says "fill out this field" => description: 'textbox "Email"', contains: fill out this field
    "#,
    )
    .exits(0);
    for false_claim in [
        r#"Then "Dunes" has a Sold of 31 => labelled: Sold, is: '31', in: 'row "Dunes"'"#,
        "Then the Balance is less than 2 => amount: Balance, below: '2'",
        "When I click \"Send\" => click: 'button \"Send\"'\nThen no error is shown => absent: error",
    ] {
        assert!(!record(REPORT, "", false_claim).exits(1).text().contains("did not understand"), "{false_claim}");
    }
}
