//! Which fields and buttons a goal's values go to, judged by what the app was sent.

use crate::support::Notebook;

/// Records one step on these pages, and compares what the recording pass and its replay each sent.
#[track_caller]
fn assert_sends(pages: &[(&str, &str)], step: &str, write: &str) {
    let app = Notebook::start(pages);
    app.project("reset: { post: /reset }", &[step]).retake("record").exits(0);
    assert_eq!(app.writes(), [write; 2], "{step}");
}

#[test]
fn a_new_record_takes_each_value_in_its_own_field() {
    let form = r#"<h1>New rota</h1><form method="post"><label>Name <input name="n" required></label>
        <label>Description <textarea name="d"></textarea></label> <label>Due <input name="due" type="date"></label>
        <button>Create</button> <button name="again">Create and add another</button></form>"#;
    assert_sends(&[("/", form)], r#"When I add a rota "2.0" due on 3 May 2031"#, "/ n=2.0&d=&due=2031-05-03");
    assert_sends(&[("/", form)], r#"When I post a rota titled "May" saying "Dig""#, "/ n=May&d=Dig&due=");
}

#[test]
fn a_word_of_the_step_picks_a_role_or_a_status() {
    let member = r#"<h1>Add member</h1><form method="post"><label>Username <input name="u"></label>
        <label>Role <select name="r"><option>Guest<option>Warden</select></label><button>Add member</button></form>"#;
    assert_sends(&[("/", member)], r#"When I add a new warden with the username "ida""#, "/ u=ida&r=Warden");
    let job = r#"<h1>Mend fence</h1><form method="post"><label>Subject <input name="s" value="Mend fence"></label>
        <label>Status <select name="t"><option>New<option>Closed</select></label>
        <label>Assignee <select name="a"><option><option>Ida Ray</select></label><button>Submit</button></form>"#;
    assert_sends(&[("/", job)], r#"When I close the job "Mend fence""#, "/ s=Mend+fence&t=Closed&a=");
    assert_sends(&[("/", job)], r#"When I raise the status of "Mend fence" to Closed"#, "/ s=Mend+fence&t=Closed&a=");
    assert_sends(&[("/", job)], r#"When I assign "Mend fence" to Ida Ray"#, "/ s=Mend+fence&t=New&a=Ida+Ray");
}

#[test]
fn a_field_that_only_shares_a_word_is_left_alone() {
    let pages = [
        (
            "/",
            r#"<nav><a href="/site">Settings</a> <a href="/me">My account</a></nav>
            <form method="post"><label>Host name <input name="h" value="x"></label><button>Save</button></form>"#,
        ),
        (
            "/me",
            r#"<form method="post"><label>First name <input name="f" value="Ida"></label><button>Save</button></form>"#,
        ),
    ];
    assert_sends(&pages, r#"When I change my first name to "Eve""#, "/me f=Eve");
}

#[test]
fn the_name_of_a_form_is_no_value() {
    let page = r#"<form method="post"><h2>Add member</h2><label>Name <input name="n"></label>
        <label>Groups <input name="g"></label><button>Go</button></form>"#;
    let steps = "When I fill in the \"Add member\" form with:\n| Name | Ida |\nAnd I click \"Go\"";
    assert_sends(&[("/", page)], steps, "/ n=Ida&g=");
}

#[test]
fn a_reply_goes_to_the_comment_box() {
    let page = r#"<h1>Slugs again</h1><form method="post"><label>Parent <input name="p"></label>
        <label>Notes <textarea name="n"></textarea></label><button>Submit</button></form>"#;
    assert_sends(&[("/", page)], r#"When I comment "Try salt" on the topic "Slugs again""#, "/ p=&n=Try+salt");
}

#[test]
fn a_button_in_a_tables_last_row_acts_on_the_ticked_ones() {
    let page = r#"<h1>Members</h1><form method="post"><table><tr><th><th>Member
        <tr><td><input type="checkbox" name="ida"><td>ida <tr><td><input type="checkbox" name="omar"><td>omar
        <tr><td colspan="2"><button>Delete selected</button> <button name="x">Export</button></table></form>"#;
    assert_sends(&[("/", page)], r#"When I remove the member "omar""#, "/ omar=on");
}

#[test]
fn a_value_is_not_put_into_a_form_for_something_else() {
    let draft = r#"<form method="post"><label>Title <input name="t" id="edit-title"></label><button>Save draft</button></form>"#;
    let app = Notebook::start(&[("/", draft)]);
    let steps = [r#"When I mark the note from "Ida" as spam"#, r#"When I change the motto to "Dig""#];
    app.project("reset: { post: /reset }", &steps).retake("record").exits(1).says("2 failed");
    assert_eq!(app.writes(), [""; 0]);
}

#[test]
fn a_filter_creates_nothing() {
    let pages = [
        (
            "/",
            r#"<h1>Teams</h1><form><label>Team <input name="name"></label><button>Apply</button></form>
            <script>document.forms[0].name.value = new URLSearchParams(location.search).get('name') ?? ''</script>
            <a href="/new">New team</a>"#,
        ),
        (
            "/new",
            r#"<h1>New team</h1><form method="post"><label>Name <input name="n"></label><button>Create</button></form>"#,
        ),
    ];
    assert_sends(&pages, r#"When I create a team named "Diggers""#, "/new n=Diggers");
}

#[test]
fn a_rows_buttons_are_brought_in_from_off_the_page() {
    let row = |name: &str| {
        format!(
            r#"<tr><td>{name}<div><form method="post" action="/{name}"><button>Trash</button></form></div><td>Bed 1"#
        )
    };
    let style = "<style>td div { position: relative; left: -9999em } tr:hover div { position: static }</style>";
    let page = format!("{style}<h1>Plants</h1><table><tr><th>Name<th>Place{}{}</table>", row("Fern"), row("Moss"));
    assert_sends(&[("/", &page)], r#"When I click "Trash" in the "Moss" row"#, "/Moss");
    assert_sends(&[("/", &page)], r#"When I move the plant "Moss" to the trash"#, "/Moss");
}
