//! After an input: does the page show what the recording showed?

use std::time::Duration;

use url::Url;
use wbc_compiler::scope::Scope;
use wbc_compiler::workflow::{Action, DialogKind, Expected, ExpectedKind, Step, Template};

use crate::Problem;
use crate::facts::{Download, Page, Query, RequestKind};
use crate::pattern::Pattern;
use crate::plan::Plan;
use crate::protocol::{Gesture, Input, Receipt};
use crate::records::Records;
use crate::run::{ADDED_STEP, Run};

const MOST_ALERTS_QUOTED: usize = 4;

pub(crate) enum Verdict {
    /// With the records that the run is on now.
    Confirmed(Records),
    SwitchTab(u32),
    /// The effect may still come.
    Wait(Problem),
    /// A sign of failure. It stands unless the page takes it back at once.
    Doubt(Problem),
}

/// An input that is about to be sent or was sent, and the page just before it.
#[derive(Clone)]
pub(crate) struct Attempt {
    pub index: usize,
    pub plan: Plan,
    pub before: Page,
    pub downloads_before: usize,
    pub tabs_before: Vec<u32>,
    pub receipt: Receipt,
    pub sent_at: Duration,
    pub saw_recorded_dialog: bool,
    /// The text of a native alert that the recording did not have.
    pub native_alert: Option<String>,
}

impl Attempt {
    pub fn new(run: &Run, index: usize, plan: Plan, before: &Page) -> Self {
        Self {
            index,
            plan,
            before: Page { candidates: Vec::new(), ..before.clone() },
            downloads_before: run.downloads.len(),
            tabs_before: run.tabs.iter().map(|tab| tab.id).collect(),
            receipt: Receipt::default(),
            sent_at: run.now,
            saw_recorded_dialog: false,
            native_alert: None,
        }
    }

    pub fn query(&self, run: &Run) -> Query {
        let step = run.step(self.index);
        let own = self.plan.element.iter().map(|element| element.handle);
        // The other fields matter again only once something may send them.
        let next_fills =
            run.workflow.steps.get(self.index + 1).is_some_and(|next| next.action.typed().is_some() && !next.writes());
        let between_fills =
            next_fills && self.plan.next.is_none() && matches!(self.plan.input, Input::On(_, Gesture::Fill { .. }));
        Query {
            fields: own.chain(run.entered.iter().filter(|_| !between_fills).map(|entered| entered.field)).collect(),
            headings: !step.expected.headings.is_empty(),
            messages: self.plan.writes || !step.expected.statuses.is_empty(),
            frames: step.target.as_ref().is_some_and(|target| target.frame.is_some()),
            ..Query::default()
        }
    }

    pub fn assess(&self, run: &Run, page: &Page) -> Verdict {
        let step = run.step(self.index);
        let reloaded = page.document != self.before.document;
        if let Some(error) = &self.receipt.network_error {
            return Verdict::Doubt(Problem::Unreachable(error.clone()));
        }
        if let Some(field) = self.receipt.refused_by.as_ref().filter(|_| !step.expected.alerts) {
            return Verdict::Doubt(Problem::FormInvalid(run.quoted(field)));
        }
        if let Some(write) = run.traffic.pending_write().filter(|_| self.plan.writes) {
            return Verdict::Wait(run.request_problem(write));
        }
        if let Some(failure) = run.load_failure(page).filter(|_| reloaded) {
            return Verdict::Doubt(failure);
        }
        if !run.has_loaded(page) {
            return Verdict::Wait(Problem::NotLoaded);
        }
        if !self.holds_wish(step, page) {
            return Verdict::Wait(Problem::NotEntered);
        }
        if self.plan.next.is_some() {
            return Verdict::Confirmed(run.records.clone());
        }
        let shown = self.effect(run, step, page);
        if let Some(rejection) = self.rejection(run, step, page) {
            return Verdict::Doubt(rejection);
        }
        match shown {
            Err(verdict) => verdict,
            // The answer to a write may still say no. Without recorded signs, any answer may still change the page.
            Ok(_) if run.traffic.is_reading_a_write(run.now) => Verdict::Wait(Problem::NotLoaded),
            Ok(_)
                if self.is_blind(step)
                    && run.traffic.is_fetching(run.now)
                    && run.now - self.sent_at < run.timeout / 2 =>
            {
                Verdict::Wait(Problem::NotLoaded)
            }
            Ok(records) => Verdict::Confirmed(records),
        }
    }

    /// Whether the recording gives nothing on the page to wait for.
    fn is_blind(&self, step: &Step) -> bool {
        let types = matches!(self.plan.input, Input::On(_, Gesture::Fill { .. }));
        !types && step.expected.headings.is_empty() && step.expected.statuses.is_empty() && !step.expected.reload
    }

    fn has_recorded_effect(expected: &Expected) -> bool {
        let texts = !expected.headings.is_empty() || !expected.statuses.is_empty();
        texts
            || !expected.writes.is_empty()
            || expected.page.is_some()
            || expected.download
            || expected.kind == ExpectedKind::UrlChanged
    }

    fn holds_wish(&self, step: &Step, page: &Page) -> bool {
        let Some((wish, element)) = self.plan.wish.as_ref().zip(self.plan.element.as_ref()) else { return true };
        // An upload widget takes the file and empties its input.
        let took_file = matches!(self.plan.input, Input::On(_, Gesture::Attach(_)));
        match page.field(element.handle).filter(|_| !took_file).or(self.receipt.state.as_ref()) {
            Some(state) => wish.is_met_by(state),
            // The field left with its page, which the recording must have shown too.
            None => Self::has_recorded_effect(&step.expected) || step.expected.reload,
        }
    }

    fn effect(&self, run: &Run, step: &Step, page: &Page) -> Result<Records, Verdict> {
        let expected = &step.expected;
        let require = |holds: bool, problem: Problem| if holds { Ok(()) } else { Err(Verdict::Wait(problem)) };
        let reloaded = page.document != self.before.document;
        let url = page.address();
        let destination = expected.page.as_ref().or(step.scope.as_ref().filter(|_| expected.stays));
        if let Some(wanted) = destination.filter(|wanted| !url.as_ref().is_some_and(|url| wanted.matches(url))) {
            let elsewhere = || Problem::WrongDestination { wanted: wanted.to_string(), found: run.shown(&page.url) };
            return Err(run.tab_on(wanted).map_or_else(|| Verdict::Wait(elsewhere()), Verdict::SwitchTab));
        }
        // The same search again, or a link to the open page, loads it anew at the same address.
        let fetched_again = reloaded && run.traffic.latest().all(|tracked| !tracked.is_write());
        if expected.kind == ExpectedKind::UrlChanged
            && page.url == self.before.url
            && !fetched_again
            && !self.repeats_search(run, page)
        {
            let mut opened =
                run.tabs.iter().filter(|tab| !self.tabs_before.contains(&tab.id) && tab.url.starts_with("http"));
            return Err(opened
                .next()
                .map_or(Verdict::Wait(Problem::AddressUnchanged), |tab| Verdict::SwitchTab(tab.id)));
        }
        require(reloaded || !expected.reload, Problem::NotReloaded)?;
        require(
            reloaded || page.url != self.before.url || !matches!(self.plan.input, Input::Travel(_)),
            Problem::AddressUnchanged,
        )?;
        let records = url.as_ref().map_or(Ok(run.records.clone()), |url| self.records_at(run, step, url))?;

        let needs_dialog = step.dialog.as_ref().is_some_and(|dialog| dialog.kind != DialogKind::BeforeUnload);
        require(self.saw_recorded_dialog || !needs_dialog, Problem::DialogMissing)?;
        let sent = || run.traffic.latest().filter(|tracked| tracked.request.kind != RequestKind::Beacon);
        if expected.request {
            require(run.traffic.latest().next().is_some(), Problem::NoRequest)?;
            if let Some(failed) = sent().next().filter(|_| sent().all(|tracked| tracked.has_failed())) {
                return Err(Verdict::Doubt(run.request_problem(failed)));
            }
        }
        for write in &expected.writes {
            let wanted = || Problem::WriteMissing(format!("{} {}", write.method, write.url));
            let tracked = run.traffic.counterpart(write).ok_or_else(|| Verdict::Wait(wanted()))?;
            match tracked.status_class() {
                Some(class) if class == write.status_class => {}
                Some(_) => return Err(Verdict::Doubt(Problem::OtherAnswer(format!("{} {}", write.method, write.url)))),
                None => return Err(Verdict::Wait(run.request_problem(tracked))),
            }
        }
        let downloads = run.downloads.get(self.downloads_before..).unwrap_or_default();
        if downloads.contains(&Download::Failed) {
            return Err(Verdict::Doubt(Problem::DownloadIncomplete));
        }
        let awaits_file = expected.download || matches!(step.action, Action::DownloadFile { .. });
        require(
            !(downloads.contains(&Download::Running) || awaits_file && downloads.is_empty()),
            Problem::DownloadIncomplete,
        )?;

        let messages = || page.statuses.iter().chain(&page.alerts);
        require(shows_one_of(run, &expected.statuses, messages()), missing("message", &expected.statuses))?;
        let headings_shown = shows_one_of(run, &expected.headings, page.headings.iter());
        let excused = !expected.statuses.is_empty() || self.address_says_enough(run, step, page);
        require(headings_shown || excused, missing("heading", &expected.headings))?;
        require(
            !self.receipt.incomplete
                || Self::has_recorded_effect(expected)
                || expected.request
                || self.plan.wish.is_some(),
            Problem::ClickLost,
        )?;
        Ok(records)
    }

    /// A search that is posted and sent on to the results that the tab showed already.
    fn repeats_search(&self, run: &Run, page: &Page) -> bool {
        let redirected = run.traffic.arrival().is_some_and(|arrival| !arrival.is_write());
        let step = run.step(self.index);
        let stays = step.expected.page.is_some() && step.expected.page == step.scope;
        page.document != self.before.document && redirected && stays && page.url.contains('?')
    }

    /// A heading changes with the data and the site's version. It is not needed where the server itself led to the
    /// recorded page, and either nothing was written or a later step will check that page again.
    fn address_says_enough(&self, run: &Run, step: &Step, page: &Page) -> bool {
        let fetched =
            page.document != self.before.document && run.traffic.arrival().is_none_or(|arrival| !arrival.is_write());
        let left = step
            .expected
            .page
            .as_ref()
            .zip(self.before.address())
            .is_some_and(|(wanted, before)| !wanted.matches(&before));
        let link = self.plan.element.as_ref().and_then(|element| element.href.as_deref());
        let only_moved = matches!(self.plan.input, Input::Open(_) | Input::Travel(_)) || link == Some(&page.url);
        let checked_later = run.workflow.steps[self.index + 1..]
            .iter()
            .any(|later| later.target.is_some() && later.scope == step.expected.page);
        (fetched && only_moved) || (fetched && left && checked_later)
    }

    fn records_at(&self, run: &Run, step: &Step, url: &Url) -> Result<Records, Verdict> {
        let Some(family) = step.expected.page.clone().or_else(|| Scope::of(url)) else {
            return Ok(run.records.clone());
        };
        let link = self.plan.element.as_ref().and_then(|element| Url::parse(element.href.as_ref()?).ok());
        let picks = step
            .target
            .as_ref()
            .is_some_and(|target| target.templates().any(|text| text.as_literal().is_none()) || target.row.is_some());
        let opens = matches!(self.plan.input, Input::Open(_) | Input::Travel(_));
        let may_leave_record =
            step.expected.new_record || step.expected.page.is_none() || picks || opens || link.is_some();
        let mut allowed = if may_leave_record { Records::default() } else { run.records.clone() };
        if let Some(link) = link.filter(|link| step.expected.page.is_some() && family.matches(link)) {
            allowed.bind(&family, &link);
        }
        if !allowed.allow(&family, url) {
            return Err(Verdict::Wait(Problem::WrongRecord));
        }
        let mut records = run.records.clone();
        let next_scope = run.workflow.steps.get(self.index + 1).and_then(|next| next.scope.as_ref());
        std::iter::once(&family)
            .chain(next_scope.filter(|scope| scope.matches(url)))
            .for_each(|scope| records.bind(scope, url));
        Ok(records)
    }

    /// A return to the same form with a new alert is not success.
    fn rejection(&self, run: &Run, step: &Step, page: &Page) -> Option<Problem> {
        let expected = &step.expected;
        let has_signs = Self::has_recorded_effect(expected);
        let shows_signs = !expected.statuses.is_empty() || expected.page.is_some();
        if let Some(alert) =
            self.native_alert.as_ref().filter(|_| !has_signs || (!shows_signs && !expected.writes.is_empty()))
        {
            return Some(Problem::Alert(run.quoted(alert)));
        }
        let same_page = self
            .before
            .address()
            .as_ref()
            .and_then(Scope::of)
            .zip(page.address())
            .is_some_and(|(before, now)| before.matches(&now));
        let sent = self.plan.submits || run.traffic.wrote_since(run.traffic.inputs());
        let may_be_refused = self.plan.writes
            && (sent || (!has_signs && self.plan.wish.is_none() && !matches!(self.plan.input, Input::Press(_))));
        // Only a recording that watched the writes has also seen every kind of alert on the page that followed.
        // An added step has no recording. A form that comes straight back from its write is taken for a refusal.
        let came_back =
            step.id.starts_with(ADDED_STEP) && run.traffic.arrival().is_some_and(|arrival| arrival.is_write());
        if (!same_page && !came_back && expected.writes.is_empty()) || !may_be_refused || expected.alerts {
            return None;
        }
        let is_recorded = |alert: &&String| {
            !expected.statuses.is_empty() && shows_one_of(run, &expected.statuses, std::iter::once(*alert))
        };
        // The first often only says that there are errors, and the next ones which.
        let new = page.alerts.iter().filter(|alert| !self.before.alerts.contains(alert) && !is_recorded(alert));
        let mut alerts: Vec<String> = new.map(|alert| run.quoted(alert)).collect();
        alerts.dedup();
        alerts.truncate(MOST_ALERTS_QUOTED);
        let invalid = page
            .invalid
            .iter()
            .find(|field| sent && !shows_signs && expected.headings.is_empty() && !self.before.invalid.contains(field));
        (!alerts.is_empty())
            .then(|| Problem::Alert(alerts.join(" | ")))
            .or(invalid.map(|field| Problem::FormInvalid(run.quoted(field))))
    }
}

fn shows_one_of<'a>(run: &Run, expected: &[Template], live: impl Iterator<Item = &'a String>) -> bool {
    let patterns: Vec<Pattern> = expected.iter().map(|text| Pattern::new(text, &run.values)).collect();
    patterns.is_empty() || live.into_iter().any(|text| patterns.iter().any(|pattern| pattern.matches(text)))
}

fn missing(what: &str, expected: &[Template]) -> Problem {
    let texts: Vec<String> = expected.iter().map(|text| format!("\"{text}\"")).collect();
    Problem::EffectMissing(format!("the {what} {}", texts.join(" or ")))
}
