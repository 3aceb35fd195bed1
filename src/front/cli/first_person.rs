//! Finds an app's sign-in form for `init`, and words the steps that use it. It submits nothing.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::{
    event::{Failure, Purpose},
    page::{Act, Flag, Node, Snapshot, SnapshotOptions, Template, WaitUntil, text},
    project::{config::Config, suite::Scenario},
    replay::{ScenarioRun, Setup, act},
    runner::{self, Fixtures},
};

pub(super) const NAME: &str = "SIGN_IN_NAME";
pub(super) const PASSWORD: &str = "SIGN_IN_PASSWORD";

/// The lines for retake.yaml, or `None` if the first page neither has a form nor links to one.
pub(super) async fn find(config: &Config, cancel: &CancellationToken) -> Result<Option<String>, runner::Error> {
    let fixtures = Fixtures::open(config, &Default::default(), cancel).await?;
    let (scenario, setup) = (Scenario::default(), Setup { confine: true, ..Purpose::Replaying.into() });
    let mut run = ScenarioRun::new(fixtures.worker(), &scenario, Arc::new(|_| {}), setup);
    let found = cancel.run_until_cancelled(Box::pin(search(&mut run))).await;
    fixtures.close().await;
    let steps = found.ok_or(runner::Error::Interrupted)?.map_err(|failure| runner::Error::Setup(failure.message))?;
    let line = |step: &String| format!("      - '{}'\n", step.replace('\'', "''"));
    Ok(steps.map(|steps| {
        let steps: String = steps.iter().map(line).collect();
        format!(
            "secrets: [{PASSWORD}]\nvariables:\n  {NAME}: ${{{NAME}}}\n\n\
             # A step can say \"I am signed in as the user\".\npeople:\n  user:\n    sign_in:\n{steps}"
        )
    }))
}

async fn search(run: &mut ScenarioRun<'_>) -> Result<Option<Vec<String>>, Failure> {
    let config = run.worker.config.clone();
    let look = async |run: &mut ScenarioRun<'_>| {
        run.settle(WaitUntil::Full).await?;
        run.observe(&SnapshotOptions::default()).await
    };
    run.start().await?;
    let mut page = look(run).await?;
    let mut address = config.base_url.clone();
    if form(&page).is_none() {
        let links = page.all(0, |node| node.role == "link" && says_sign_in(node));
        let mut addresses = links.filter_map(|at| page.destination(at)?.parse::<url::Url>().ok());
        let Some(linked) = addresses.find(|url| url.origin() == address.origin()) else { return Ok(None) };
        drop(addresses);
        address = linked;
        act::perform(run, &Act::Open { head: Template::literal(address.as_str()) }.into()).await?;
        page = look(run).await?;
    }
    let path = config.path_of(&address).replace('$', "%24").replace('{', "%7B");
    Ok(form(&page).map(|steps| [format!("I go to \"{path}\"")].into_iter().chain(steps).collect()))
}

fn says_sign_in(node: &Node) -> bool {
    ["log in", "login", "log on", "sign in", "sign on"].iter().any(|words| text::mentions(&node.name, words))
}

/// The steps for a form with one password, the field before it and the button after it.
fn form(page: &Snapshot) -> Option<[String; 3]> {
    let usable = |test: fn(&Node) -> bool| page.all(0, move |node| node.is_reachable() && test(node));
    let [password] = usable(|node| node.kind == "password").collect::<Vec<_>>()[..] else { return None };
    let name = usable(|node| node.role == "textbox").take_while(|&at| at < password).last()?;
    let button = usable(|node| node.role == "button" && node.is(Flag::Submit)).find(|&at| at > password);
    let button = button.or_else(|| usable(|node| node.role == "button" && says_sign_in(node)).next())?;
    // A label that retake.yaml or a step would read as more than text cannot be quoted.
    let label = |at: usize| {
        let label = text::squeeze(text::bare(&page.nodes[at].name));
        (!label.is_empty() && !label.contains(|c: char| "\"${".contains(c) || c.is_control())).then_some(label)
    };
    Some([
        format!("I fill in \"{}\" with \"${NAME}\"", label(name)?),
        format!("I fill in \"{}\" with \"${PASSWORD}\"", label(password)?),
        format!("I click \"{}\"", label(button)?),
    ])
}
