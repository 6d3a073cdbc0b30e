//! Before a step: is this the right page, and which element is meant?

use std::time::Duration;

use wbc_compiler::words::Words;
use wbc_compiler::workflow::{Action, Match, Step, Target};

use crate::facts::{Candidate, Handle, Kind, Listeners, Page, Query, Search};
use crate::names::Wanted;
use crate::plan::{self, Part, Plan};
use crate::protocol::{Gesture, Input, Obstacle};
use crate::readback::Wish;
use crate::resolve::{self, Found, Resolution, Resolved, Veto, resolve};
use crate::run::{Entered, Run};
use crate::sought::Sought;
use crate::{Output, Problem};

/// A match that is not the recorded one in every respect is taken only once the page has been still this long,
const SETTLED: Duration = Duration::from_millis(300);
/// or, on a page that never is, after this long.
const SETTLE_PATIENCE: Duration = Duration::from_secs(2);
const MOST_NEAREST: usize = 5;

pub(crate) enum Verdict {
    /// Plans that do the same thing, to be tried in order.
    Act(Vec<Plan>),
    /// The page is as the step would leave it.
    Satisfied,
    /// An optional step's target is not there.
    Absent,
    Read(Output),
    /// The drag's end is known; its start is next.
    FoundDropTarget(Resolved),
    /// The page undid what this earlier step entered, and sent nothing meanwhile.
    EnterAgain(usize),
    SwitchTab(u32),
    Wait(Problem),
}

pub(crate) struct Seeker {
    pub index: usize,
    pub part: Part,
    pub since: Duration,
    /// The field that the step's first part filled.
    pub filled: Option<(Resolved, Candidate)>,
    pub drop_on: Option<Resolved>,
    /// The target was missing at the last look.
    pub missed: bool,
}

impl Seeker {
    pub fn new(index: usize, now: Duration) -> Self {
        Self { index, part: Part::Whole, since: now, filled: None, drop_on: None, missed: false }
    }

    /// Whether nothing of the step has been done.
    pub fn is_at_start(&self) -> bool {
        self.part == Part::Whole
    }

    pub fn sought(&self, run: &Run) -> Option<Sought> {
        let step = run.step(self.index);
        let named = |name| Target { name: Some(name), ..Target::default() };
        let (target, action) = match (&step.action, &step.target) {
            (Action::SetField { text, .. }, Some(field)) if self.part == Part::Suggestion => {
                let role = Some("option".into());
                (
                    Target {
                        role,
                        name_match: Match::Contains,
                        frame: field.frame.clone(),
                        ..named(text.clone().into())
                    },
                    &Action::ClickAx {},
                )
            }
            (Action::DragDrop { to }, _) if self.drop_on.is_none() => ((**to).clone(), &step.action),
            (Action::Click { text }, None) => (named(text.as_str().into()), &step.action),
            (Action::Navigate { .. } | Action::GoBack {} | Action::GoForward {} | Action::WaitForElement { .. }, _) => {
                return None;
            }
            (action, target) => (target.clone()?, action),
        };
        let form = target.form_of.as_ref().and_then(|id| run.forms.get(id)).copied();
        Some(Sought { form, ..Sought::new(&target, action, &run.values) })
    }

    pub fn query(&self, run: &Run) -> Query {
        let step = run.step(self.index);
        let sought = self.sought(run);
        let search =
            sought.as_ref().map(|sought| Search { explore: self.missed && sought.target.scrolls, ..sought.search() });
        let search = search.or_else(|| match &step.action {
            Action::PressKeys { .. } => Some(Search { focused: true, ..Search::default() }),
            Action::WaitForElement { text, .. } => Some(Search {
                names: vec![Wanted::new(&run.values.text(text), false).needles()],
                plain_text: true,
                ..Search::default()
            }),
            _ => None,
        });
        Query {
            search,
            fields: run
                .entered
                .iter()
                .map(|entered| entered.field)
                .chain(self.filled.iter().map(|(field, _)| field.handle()))
                .collect(),
            messages: step.writes(),
            headings: step.target.as_ref().is_some_and(|target| target.under.is_some()),
            frames: sought.is_some_and(|sought| sought.target.frame.is_some() || !sought.target.selectors.is_empty()),
            unload: (leaves_page(step) || follows_link(step))
                && step.dialog.is_none()
                && run.last_write_input.is_some()
                && !run.workflow.always_warns_on_close,
        }
    }

    /// A wider look, for the message of a stop.
    pub fn survey(&self, run: &Run) -> Option<Query> {
        self.sought(run).map(|sought| Query { search: Some(sought.survey()), ..self.query(run) })
    }

    pub fn assess(&self, run: &Run, page: &Page) -> Verdict {
        let step = run.step(self.index);
        let url = page.address();
        if let Some(scope) = &step.scope {
            let Some(url) = url.as_ref().filter(|url| scope.matches(url)) else {
                let elsewhere = || Problem::WrongPage { wanted: scope.to_string(), found: run.shown(&page.url) };
                return run.tab_on(scope).map_or_else(|| Verdict::Wait(elsewhere()), Verdict::SwitchTab);
            };
            if !run.records.allow(scope, url) {
                return Verdict::Wait(Problem::WrongRecord);
            }
        }
        if !run.has_loaded(page) {
            return Verdict::Wait(Problem::NotLoaded);
        }
        // Another write may depend on it, and leaving the page would cut it off.
        if let Some(write) = run.traffic.pending_write().filter(|_| step.writes() || leaves_page(step)) {
            return Verdict::Wait(run.request_problem(write));
        }
        if page.objects_to_closing && leaves_page(step) {
            return Verdict::Wait(Problem::Unsaved);
        }
        if let Some(lost) = run.entered.iter().find(|entered| may_send_entries(step) && entered.is_lost(run, page))
            && !run.only_clears_the_way(self.index)
        {
            return Verdict::EnterAgain(lost.step);
        }
        match self.plans(run, step, page) {
            Ok(Verdict::Act(plans)) => self.last_checks(run, page, plans),
            Ok(verdict) => verdict,
            Err(Problem::TargetMissing | Problem::TargetAmbiguous) if step.optional && !self.may_change(run, page) => {
                Verdict::Absent
            }
            Err(problem) => Verdict::Wait(problem),
        }
    }

    fn plans(&self, run: &Run, step: &Step, page: &Page) -> Result<Verdict, Problem> {
        if let Action::WaitForElement { text, .. } = &step.action {
            let wanted = Wanted::new(&run.values.text(text), false);
            let shows = |element: &Candidate| {
                element.visible
                    && element.names.iter().any(|(_, name)| {
                        wanted.likeness(name).is_some_and(|likeness| likeness != crate::names::Likeness::OtherNumbers)
                    })
            };
            return if page.candidates.iter().any(shows) { Ok(Verdict::Satisfied) } else { Err(Problem::TextMissing) };
        }
        let Some(sought) = self.sought(run) else {
            return Ok(Verdict::Act(vec![plan::untargeted(run, step, page.candidates.first())?]));
        };
        let still_there =
            self.filled.as_ref().filter(|(field, _)| self.part == Part::Submit && page.field(field.handle()).is_some());
        let found = match (still_there, resolve(&sought, page)) {
            (Some((element, candidate)), _) => vec![Found { element: *element, candidate, drifted: false }],
            (_, Resolution::Found(found)) => found,
            (_, Resolution::Ambiguous(_)) => return Err(Problem::TargetAmbiguous),
            (_, Resolution::Missing) => return Err(Problem::TargetMissing),
        };
        // A list that was there before the typing may hold one likely entry, while the right one is on its way.
        let may_be_stale = sought.accepts_containing()
            && run.entered.iter().any(|entered| entered.field.document == found[0].element.handle().document);
        if (found[0].drifted || may_be_stale) && !self.has_settled(run, page) {
            return Err(Problem::TargetBlocked(Obstacle::Moving));
        }
        if let Some(output) = read(&step.action, found[0].candidate) {
            return output.map(Verdict::Read).filter(|_| !self.may_change(run, page)).ok_or(Problem::TextMissing);
        }
        if self.is_still_waking(run, page, found[0].candidate) {
            return Err(Problem::NotLoaded);
        }
        if matches!(step.action, Action::DragDrop { .. }) && self.drop_on.is_none() {
            return Ok(Verdict::FoundDropTarget(found[0].element));
        }
        let plans = found.iter().map(|found| plan::on_element(run, step, self.part, found, self.drop_on));
        Ok(Verdict::Act(plans.collect::<Result<_, _>>()?))
    }

    fn is_patient(&self, run: &Run) -> bool {
        run.now - self.since < SETTLE_PATIENCE.min(run.timeout.mul_f32(0.8))
    }

    /// Whether the page has work under way that is worth waiting for.
    fn may_change(&self, run: &Run, page: &Page) -> bool {
        (page.timers_from_load || page.timers_from_input || run.traffic.is_fetching(run.now)) && self.is_patient(run)
    }

    fn has_settled(&self, run: &Run, page: &Page) -> bool {
        (Duration::from_millis(page.quiet_ms) >= SETTLED && !self.may_change(run, page)) || !self.is_patient(run)
    }

    /// Markup may come long before the code that answers it, and input that is lost in between cannot be sent again.
    fn is_still_waking(&self, run: &Run, page: &Page, element: &Candidate) -> bool {
        let works_by_itself = element.kind != Kind::Press
            || element.submits.is_some()
            || element.href.is_some()
            || element.role != "button"
            || element.tag == "summary";
        let is_starting = page.timers_from_load || run.traffic.is_fetching(run.now);
        let is_clicked = run.step(self.index).writes();
        self.is_patient(run)
            && match element.listeners {
                Listeners::Near => false,
                Listeners::Far => is_starting && element.href.is_none(),
                Listeners::None => (is_starting && element.href.is_none()) || (is_clicked && !works_by_itself),
            }
    }

    /// What was entered must still be there when it is sent, and a save that is due must not be cut off.
    fn last_checks(&self, run: &Run, page: &Page, plans: Vec<Plan>) -> Verdict {
        let plan = &plans[0];
        let form: Option<Handle> = plan.element.as_ref().and_then(|element| element.form);
        let sends = matches!(
            plan.input,
            Input::Press(_) | Input::On(_, Gesture::Click | Gesture::DoubleClick | Gesture::Submit | Gesture::Press(_))
        ) && plan.wish.is_none();
        let belongs = |entered: &&Entered| entered.form.is_none() || form.is_none() || entered.form == form;
        let changed = run.entered.iter().filter(belongs).filter(|_| sends).find_map(|entered| {
            let state = page.field(entered.field)?;
            (!entered.wish.is_met_by(state)).then_some((entered, state))
        });
        let is_unheard = |entered: &&Entered| {
            !entered.was_heard && page.listened.contains(&entered.field) && matches!(entered.wish, Wish::Text(_))
        };
        if let Some(unheard) = run
            .entered
            .iter()
            .filter(belongs)
            .find(is_unheard)
            .filter(|entered| sends && !run.traffic.wrote_since(entered.input))
        {
            return Verdict::EnterAgain(unheard.step);
        }
        if let Some((entered, state)) = changed {
            let is_undone = (*state == entered.before || state.value.as_deref() == Some(""))
                && !matches!(entered.wish, Wish::EndsWith(_));
            return match is_undone && !run.traffic.wrote_since(entered.input) {
                true => Verdict::EnterAgain(entered.step),
                false => Verdict::Wait(Problem::ValueLost(run.step(entered.step).id.clone())),
            };
        }
        // A link may stay inside the document, so an objection to leaving only holds it up for a while.
        let step = run.step(self.index);
        let save_is_due = page.objects_to_closing || run.may_write_soon(page);
        // Nor may that save be mistaken for the request that is this step's only sign.
        let is_known_by_request = step.expected.request
            && step.expected.statuses.is_empty()
            && step.expected.headings.is_empty()
            && run.entered.is_empty();
        if (follows_link(step) || leaves_page(step) || is_known_by_request) && save_is_due && self.is_patient(run) {
            return Verdict::Wait(Problem::Unsaved);
        }
        if plan.is_needless() && plan.next.is_none() { Verdict::Satisfied } else { Verdict::Act(plans) }
    }

    /// The elements that come closest to the target, in words.
    pub fn nearest(&self, run: &Run, page: &Page) -> Vec<String> {
        let Some(sought) = self.sought(run) else { return Vec::new() };
        let describe = |candidate: &Candidate, why: Option<Veto>| {
            let text = run.described(candidate);
            why.map_or(text.clone(), |why| format!("{text}: {why}"))
        };
        let mut near: Vec<(&Candidate, Option<Veto>)> = match resolve(&sought, page) {
            Resolution::Ambiguous(rivals) => rivals.into_iter().map(|rival| (rival, None)).collect(),
            _ => page.candidates.iter().map(|candidate| (candidate, resolve::veto(&sought, candidate, page))).collect(),
        };
        let shared_words = |candidate: &Candidate| {
            let words: Vec<Words> = candidate.names.iter().map(|(_, name)| Words::of(name)).collect();
            let wanted = sought.names.iter().flat_map(|name| name.words.as_slice());
            wanted.filter(|word| words.iter().any(|name| name.as_slice().contains(word))).count()
        };
        near.retain(|(candidate, why)| {
            (candidate.visible || *why != Some(Veto::Name))
                && (candidate.kind == sought.kind || sought.kind == Kind::Any)
        });
        near.sort_by_cached_key(|(candidate, why)| {
            let is_renamed = sought.target.field_name.as_ref() == Some(&candidate.field_name)
                || sought.target.id.as_ref() == Some(&candidate.id);
            (*why == Some(Veto::Name), !is_renamed, std::cmp::Reverse(shared_words(candidate)))
        });
        near.into_iter().take(MOST_NEAREST).map(|(candidate, why)| describe(candidate, why)).collect()
    }
}

fn may_send_entries(step: &Step) -> bool {
    let presses = matches!(
        step.action,
        Action::Click { .. }
            | Action::ClickAx {}
            | Action::DoubleClick {}
            | Action::PressKeys { .. }
            | Action::SetField { submit: true, .. }
    );
    presses && !step.target.as_ref().is_some_and(|target| target.has_role(&["link"]))
}

fn leaves_page(step: &Step) -> bool {
    matches!(step.action, Action::Navigate { .. } | Action::GoBack {} | Action::GoForward {})
}

fn follows_link(step: &Step) -> bool {
    step.expected.page.is_some() && step.target.as_ref().is_some_and(|target| target.has_role(&["link"]))
}

/// For an action that reads: what the element says, unless that is nothing yet.
fn read(action: &Action, element: &Candidate) -> Option<Option<Output>> {
    match action {
        Action::ReadText { .. } => Some(element.state.value.clone().filter(|text| !text.is_empty()).map(Output::Text)),
        Action::ReadTable { .. } => Some(Some(Output::Table(element.table.clone()))),
        _ => None,
    }
}
