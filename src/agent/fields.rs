//! Gets a value into a field, whatever widget it is.

use super::{
    Agent, Given, Pick, View,
    explain::refused,
    rank::{SURE, Want, best_first, fit, label_fit},
};
use crate::{
    decide::phrase::{Description, terms},
    event::Failure,
    page::{Act, Flag, Node, Snapshot, SnapshotOptions, Template, text},
    replay::ScenarioRun,
};

/// How well a value fits an option's label.
pub(crate) fn option_fit(value: &str, label: &str) -> f32 {
    let (own, theirs) = (terms(value), terms(label));
    if text::same_value(value, label) { 1.0 } else { label_fit(value, label, &theirs).max(fit(&own, &theirs, &[])) }
}

/// The index of the one option of a native select that a value names.
pub(crate) fn option_of(select: &Node, value: &str) -> Option<usize> {
    let fits = select
        .options
        .iter()
        .map(|option| option_fit(value, &option.label).max(if option.value == value { 0.97 } else { 0.0 }));
    let mut scored: Vec<(usize, f32)> =
        fits.enumerate().filter(|pair| pair.1 >= SURE && !select.options[pair.0].disabled).collect();
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    let &(best, score) = scored.first()?;
    scored.get(1).is_none_or(|next| score - next.1 > 0.04 || score >= 0.98).then_some(best)
}

/// The options of a native select that these values name.
pub(super) fn options_of(field: &Pick, values: &[String]) -> Result<Vec<usize>, Failure> {
    let select = field.node();
    let lacks = |value: &str| Failure {
        found: select.options.iter().take(12).map(|option| format!("option \"{}\"", option.label)).collect(),
        ..refused(format!("{} has no option that is clearly \"{value}\"", field.target))
    };
    values.iter().map(|value| option_of(select, value).ok_or_else(|| lacks(value))).collect()
}

/// What a value says of a checkbox.
pub(crate) fn truth(value: &str) -> Option<bool> {
    match text::fold(value).as_str() {
        "yes" | "true" | "on" | "checked" | "ticked" | "enabled" | "x" | "y" | "✓" => Some(true),
        "no" | "false" | "off" | "unchecked" | "unticked" | "disabled" | "n" | "" => Some(false),
        _ => None,
    }
}

impl Agent<'_> {
    /// Types, selects or ticks, as the field asks. With `choosing`, a field that offers suggestions
    /// has one of them picked; without it, typing is enough.
    pub async fn set(
        &mut self,
        run: &mut ScenarioRun<'_>,
        field: Pick,
        values: &[Given],
        choosing: bool,
    ) -> Result<(), Failure> {
        let (node, head) = (field.node(), field.target.clone());
        let texts = values.iter().map(|value| value.written().expand(&run.memory)).collect::<Result<Vec<_>, _>>();
        let texts = texts.map_err(refused)?;
        let is_numeric = matches!(node.role.as_str(), "slider" | "spinbutton");
        let takes_typing =
            !node.is(Flag::Readonly) && (is_numeric || node.is_editable() && !(choosing && suggests(node)));
        let act = match (values, texts.as_slice()) {
            _ if node.is_file() => Act::Upload { head, files: texts },
            _ if node.is_select() => {
                let options = options_of(&field, &texts)?;
                return self.select(run, &field, &options).await;
            }
            (_, [text])
                if node.is_toggle()
                    && let Some(on) = truth(text) =>
            {
                if on {
                    Act::Check { head }
                } else {
                    Act::Uncheck { head }
                }
            }
            ([value], [text]) if takes_typing => {
                self.act(run, &field, Act::Fill { head, with: value.for_field(node) }).await?;
                if node.role == "spinbutton" {
                    self.step_to(run, &field, text).await?;
                }
                // A plain text field may still answer with suggestions.
                if choosing
                    && !is_numeric
                    && let Some(option) = self.offered(run, &field, text, true).await?
                {
                    self.take_option(run, option).await?;
                }
                return Ok(());
            }
            _ if node.is_toggle() => return Err(refused(format!("{head} can only be ticked or unticked"))),
            _ => {
                for (value, wanted) in values.iter().zip(&texts) {
                    self.choose_in(run, &field, value.written(), wanted).await?;
                }
                return Ok(());
            }
        };
        self.act(run, &field, act).await
    }

    /// Leaves exactly these options of a native select chosen.
    pub(super) async fn select(
        &mut self,
        run: &mut ScenarioRun<'_>,
        field: &Pick,
        options: &[usize],
    ) -> Result<(), Failure> {
        let (node, head) = (field.node(), field.target.clone());
        if options.len() > 1 && !node.is(Flag::Multiple) {
            return Err(refused(format!("{head} takes only one option")));
        }
        let wording = self.view(&field.page, run).wording();
        let options = options.iter().map(|&option| wording.exact(&node.options[option].label)).collect();
        self.act(run, field, Act::Select { head, options }).await
    }

    /// Works a widget that is no native select: opens it, types if the option is not on show, and clicks the option.
    async fn choose_in(
        &mut self,
        run: &mut ScenarioRun<'_>,
        field: &Pick,
        written: Template,
        wanted: &str,
    ) -> Result<(), Failure> {
        let node = field.node();
        let holds_options = matches!(node.role.as_str(), "radiogroup" | "group" | "listbox");
        // The step before may have opened it.
        let just_used = self.context.last == Some(node.handle()) && !node.is_editable();
        let mut option = self.offered(run, field, wanted, just_used).await?;
        if option.is_none() && !holds_options {
            self.click(run, field).await?;
            if self.pick_day(run, node, wanted).await? {
                return Ok(());
            }
            option = self.offered(run, field, wanted, true).await?;
        }
        if option.is_none() && !holds_options {
            let page = self.look(run, SnapshotOptions::default()).await?;
            let view = self.view(&page, run);
            let usable = |node: &Node| node.is_editable() && node.is_reachable() && !node.is(Flag::Readonly);
            let boxes: Vec<usize> = page.all(0, usable).collect();
            let search = boxes
                .iter()
                .find(|&&at| page.nodes[at].is(Flag::Focused))
                .or(boxes.iter().find(|&&at| view.is_fresh(at) || page.nodes[at].handle() == node.handle()));
            if let Some(&at) = search {
                let search = self.pick_node(run, page, at)?;
                self.act(run, &search, Act::Fill { head: search.target.clone(), with: written }).await?;
                option = self.offered(run, field, wanted, true).await?;
            }
        }
        let lacks = || refused(format!("{} offers no option that is clearly \"{wanted}\"", field.target));
        self.take_option(run, option.ok_or_else(lacks)?).await
    }

    /// The option with this text that a field shows: inside it, in an open list, or if `fresh`, among what has just appeared.
    async fn offered(
        &mut self,
        run: &mut ScenarioRun<'_>,
        field: &Pick,
        wanted: &str,
        fresh: bool,
    ) -> Result<Option<Pick>, Failure> {
        let page = self.look(run, SnapshotOptions::default()).await?;
        let view = self.view(&page, run);
        let own = page.index_of(field.node().handle());
        let is_open = own.is_some_and(|own| page.nodes[own].is(Flag::Expanded));
        let belongs = |at: usize| {
            let inside = own.is_some_and(|own| own != at && page.contains(own, at)) && page.nodes[at].is_control();
            let listed = page.nodes[at].is_a(crate::decide::phrase::Kind::Option) && page.nodes[at].role != "radio";
            inside || (is_open || fresh) && listed || fresh && view.is_fresh(at) && Some(at) != own
        };
        let Some(at) = best_option(&view, &page, wanted, belongs) else { return Ok(None) };
        self.pick_node(run, page, at).map(Some)
    }

    /// Clicks an option, or ticks it if it is a checkbox or radio button.
    pub async fn take_option(&mut self, run: &mut ScenarioRun<'_>, option: Pick) -> Result<(), Failure> {
        let head = option.target.clone();
        self.act(run, &option, if option.node().is_toggle() { Act::Check { head } } else { Act::Click { head } }).await
    }
}

fn best_option(view: &View, page: &Snapshot, wanted: &str, belongs: impl Fn(usize) -> bool) -> Option<usize> {
    let mut ranked = view.rank(&[Description::label(wanted)], Want::Choice);
    ranked.retain(|one| belongs(one.at));
    for one in ranked.iter_mut().filter(|one| !one.is_sure()) {
        one.features.name = option_fit(wanted, &page.nodes[one.at].name);
    }
    best_first(&mut ranked);
    view.clear_winner(&ranked).ok().map(|best| best.at)
}

/// Whether typing alone may leave nothing chosen.
fn suggests(field: &Node) -> bool {
    field.role == "combobox" || field.is(Flag::Collapsed) || field.is(Flag::Expanded)
}
