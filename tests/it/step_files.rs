//! Steps in JavaScript and TypeScript. Run `npm ci` first, and then these with `--ignored`.

use crate::support::{Board, Project, Ran, each};

const STEPS: &str = r#"import { expect, type Page } from '@playwright/test';
type Step = { page: Page; args: Record<string, string>; table: string[][]; remembered: Record<string, string> };
export default {
  'I pin all of these, signed {name}:': async ({ page, args, table, remembered }: Step) => {
    await page.goto('/');
    for (const [text] of table) {
      await page.getByLabel('Notice').fill((remembered.last = `${text} from ${args.name}`));
      await page.getByRole('button', { name: 'Pin' }).click();
    }
  },
  'the lodger is greeted as {name}': ({ page, args }: Step) => expect(page.getByText(`Hello, ${args.name}`)).toBeVisible(),
};
"#;

const FAULTS: &str = r#"export default {
  'it throws': () => { console.log('about to'); throw new Error(`no ${process.env.PHRASE}`); },
  'it hangs': async ({ page }) => { await page.title();
    await new Promise(() => {}); },
  'it spins': () => { for (;;); },
  'it only asks': ({ page }) => page.getByText('Nothing').isVisible(),
  'it forgets to wait': ({ page }) => { page.getByText('Nothing').click(); },
  'it exits': () => process.exit(0),
  'it works': () => {},
};
"#;

#[test]
#[ignore = "needs npm ci"]
fn a_step_gets_the_live_page_of_whoever_takes_it() {
    let feature = r#"Feature: F
  Scenario: Pins
    Given the lodger is signed in
    Then the lodger is greeted as lou
    When I pin all of these, signed "Lou":
      | Figs  |
      | Plums |
    Then I see "{last}"
"#;
    let people =
        r#"people: { lodger: { sign_in: ['I open "/door"', 'I fill in "Name" with "lou"', 'I click "Sign in"'] } }"#;
    let board = Board::start();
    let project = board.project(&format!("step_files: [steps.ts]\n{people}"), feature);
    project.write("steps.ts", STEPS).link_packages().retake("record").exits(0);
    project.retake("replay").exits(0);
    assert_eq!(board.notices(), ["Figs from Lou", "Plums from Lou"]);
    project.write("steps.ts", &STEPS.replace("'Pin' }).click()", "'Pin' }).click({ modifiers: 1 })"));
    project.retake("replay").exits(1).says("steps.ts:8:");
}

#[test]
#[ignore = "needs npm ci"]
fn a_step_that_goes_wrong_fails_alone_and_says_where() {
    let expected = [
        ("throws", "no $PHRASE\n    at it throws (steps.mjs:2:"),
        ("hangs", "(timeouts.script)\n    at it hangs (steps.mjs:4:"),
        ("spins", "(timeouts.script)\n    at it spins (steps.mjs:5:"),
        ("only asks", "returned false"),
        ("forgets to wait", "outside what the step awaited"),
        ("exits", "Node ended"),
        ("works", ""),
    ];
    let scenarios = expected.map(|(name, _)| format!("Scenario: {name}\nThen it {name}\n")).concat();
    let board = Board::start();
    let config = "step_files: [steps.mjs]\nsecrets: [PHRASE]\ntimeouts: { script: 1s }";
    let project = board.project(config, &format!("Feature: F\n{scenarios}"));
    let record = |project: &Project| Ran::of(project.command("record --json out.json").env("PHRASE", "zebrawood"));
    record(&project).exits(2).says("there is no file steps.mjs");
    record(project.write("steps.mjs", FAULTS)).exits(2).says("npm install --save-dev @playwright/test");
    record(project.link_packages()).exits(1).says("| about to").says("1 recorded, 6 failed");
    for (message, (_, wanted)) in each(&project.json("out.json"), "message").into_iter().zip(expected) {
        assert!(message.as_str().unwrap().contains(wanted), "{message}");
    }
}
