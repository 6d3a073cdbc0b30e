//! Turns a helper's advice into a step that holds no value, or says why it may not be done.

use url::Url;
use wbc_compiler::scope::{self, Scope, web_url};
use wbc_compiler::words::{Words, looks_generated};
use wbc_compiler::workflow::{Action, FileSource, Key, Marker, Match, Row, Step, Target, Template};

use crate::facts::{Candidate, Kind, Layer, Page};
use crate::help::{Advice, Deed, Text};
use crate::names::Wanted;
use crate::outline::Numbers;
use crate::resolve;
use crate::run::Run;
use crate::seek::Seeker;
use crate::sought::{COMMAND_ROLES, Sought};
use crate::traffic::without_query;

const MOST_NEAR: usize = 10;

/// The helper reads these.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("no element of the page has that ref")]
    NoSuchElement,
    #[error("that element cannot take the place of the step's target")]
    NotNear,
    #[error("that element is not of the right kind")]
    WrongKind,
    #[error("that would repeat what the run has done already")]
    Repeat,
    #[error("a step of the workflow acts on that element, and replay does that itself")]
    AnotherSteps,
    #[error("that element belongs to one of several records, and the run's values must pick the record")]
    OtherRecord,
    #[error("nothing but a value tells that element from the others")]
    Nameless,
    #[error("there is no such parameter")]
    NoSuchParameter,
    #[error("only a parameter can be typed, by its name")]
    Literal,
    #[error("a parameter can be typed only alone, not inside other text")]
    Mixed,
    #[error("an address must be http(s), with no query, fragment, record or value; use a link or a form for those")]
    Address,
    #[error("only the workflow's own checks can say that it is done")]
    NotYours,
    #[error("a run has at most 100 steps and 50 parameters")]
    TooLong,
    #[error("this key needs the ref of the element that it is for")]
    Unaimed,
    #[error("the conversation's mode does not allow that; the user can change it with /act or /dev")]
    Mode,
    #[error("a request that writes needs the user's /allow-api; use the page's own controls if it has them")]
    Api,
    #[error("that needs an http(s) page or address")]
    NotWeb,
    #[error("there is no such tab")]
    NoSuchTab,
}

/// An input that the journal knows as a write.
pub(crate) struct Written {
    pub element: Candidate,
    pub page: String,
    pub submits: bool,
    /// The page sent a write request for it.
    pub reached_server: bool,
    /// How many different parameters had been typed by then.
    pub typed: usize,
}

pub(crate) struct Context<'a> {
    pub run: &'a Run,
    pub page: &'a Page,
    pub numbers: &'a Numbers,
    /// The step that does not fit.
    pub index: usize,
    pub written: &'a [Written],
    pub is_task: bool,
    pub is_chat: bool,
    /// Recorded steps have filled fields that are yet to be sent.
    pub has_fresh_entries: bool,
}

impl<'a> Context<'a> {
    /// Whether the page is one that the step at `index` may run on.
    fn is_here(&self, index: usize) -> bool {
        self.run
            .step(index)
            .scope
            .as_ref()
            .is_none_or(|scope| self.page.address().is_some_and(|url| scope.matches(&url)))
    }

    /// The elements that only their words keep from being the step's target, likeliest first.
    pub fn near(&self) -> Vec<&'a Candidate> {
        let step = self.run.step(self.index);
        let sought = self.sought(self.index).filter(|sought| self.is_here(self.index) && !sought.is_named_by_value());
        let Some(sought) = sought.filter(|_| !matches!(step.action, Action::DragDrop { .. })) else {
            return Vec::new();
        };
        let submits = matches!(step.action, Action::SetField { submit: true, .. });
        let is_near = |element: &&Candidate| {
            element.kind != Kind::Text
                && self.fits_but_for_words(&sought, element)
                && self.check_element(element, submits, true).is_ok()
        };
        let mut near: Vec<&Candidate> = self.page.candidates.iter().filter(is_near).collect();
        let wanted: Vec<&String> = sought.names.iter().flat_map(|name| name.words.as_slice()).collect();
        near.sort_by_cached_key(|element| {
            let words = Words::of(element.name().unwrap_or_default());
            let in_filled_form =
                element.form.is_some() && self.run.entered.iter().any(|entered| entered.form == element.form);
            let same_role = sought.target.has_role(&[&element.role]);
            std::cmp::Reverse((wanted.iter().filter(|word| words.has_word(word)).count(), in_filled_form, same_role))
        });
        near.truncate(MOST_NEAR);
        near
    }

    /// To enter the failed step's own value into a near element is to pick that element.
    pub fn as_pick(&self, advice: &Advice) -> Option<Advice> {
        let action = &self.run.step(self.index).action;
        let number = match advice {
            Advice::Do(Deed::Type { element, text: Text::Parameter(id), .. }) if action.typed()?.id == *id => *element,
            &Advice::Do(Deed::Check(element, checked)) if *action == (Action::SetChecked { checked }) => element,
            _ => return None,
        };
        self.replacement(number).ok().map(|_| Advice::Replace(number))
    }

    /// The failed step, aimed at another element.
    pub fn replacement(&self, number: usize) -> Result<(Step, &'a Candidate), Refusal> {
        let element = self.element(number)?;
        if !self.near().iter().any(|near| near.handle == element.handle) {
            return Err(Refusal::NotNear);
        }
        let mut step = self.run.step(self.index).clone();
        let (Target { row, section, form_of, href_contains, scrolls, .. }, own) =
            (step.target.take().unwrap_or_default(), self.target(element)?);
        step.target =
            Some(Target { row, section: section.or(own.section.clone()), form_of, href_contains, scrolls, ..own });
        if let Action::Click { .. } = step.action {
            step.action = Action::ClickAx {};
        }
        Ok((step, element))
    }

    /// A step to put before the failed one. A literal text is typed as the parameter `new_id`.
    pub fn addition(&self, deed: &Deed, new_id: &str) -> Result<(Step, Option<&'a Candidate>), Refusal> {
        let of_kind = |number, kinds: &[Kind]| {
            self.element(number)
                .and_then(|element| kinds.contains(&element.kind).then_some(element).ok_or(Refusal::WrongKind))
        };
        let (action, element) = match deed {
            &Deed::Click(number) => (Action::ClickAx {}, Some(self.element(number)?)),
            &Deed::Hover(number) => (Action::Hover {}, Some(self.element(number)?)),
            &Deed::Check(number, checked) => (Action::SetChecked { checked }, Some(of_kind(number, &[Kind::Toggle])?)),
            Deed::Type { element, text, submit } => {
                let action = Action::SetField { text: self.marker(text, new_id)?, clear: None, submit: *submit };
                (action, Some(of_kind(*element, &[Kind::Field])?))
            }
            Deed::Upload(element, path) => {
                let file = FileSource::Parameter(self.marker(path, new_id)?);
                (Action::UploadFile { file }, Some(of_kind(*element, &[Kind::File])?))
            }
            &Deed::DoubleClick(number) => (Action::DoubleClick {}, Some(self.element(number)?)),
            &Deed::Drag { from, to } => {
                (Action::DragDrop { to: Box::new(self.target(self.element(to)?)?) }, Some(self.element(from)?))
            }
            Deed::Press(Key::Enter | Key::Space, None) => return Err(Refusal::Unaimed),
            &Deed::Press(key, number) => {
                (Action::PressKeys { key }, number.map(|number| self.element(number)).transpose()?)
            }
            &Deed::Scroll(direction) => (Action::Scroll { direction, amount: None }, None),
            Deed::Open(address) => (Action::Navigate { url: self.step_address(address)? }, None),
            Deed::OpenTab(address) => (Action::NewTab { url: self.step_address(address)? }, None),
            Deed::Download(address) => (Action::DownloadFile { url: self.step_address(address)? }, None),
            Deed::Back => (Action::GoBack {}, None),
            Deed::Forward => (Action::GoForward {}, None),
        };
        if let Some(element) = element.filter(|_| !matches!(action, Action::Hover {})) {
            let presses_enter =
                matches!(action, Action::SetField { submit: true, .. } | Action::PressKeys { key: Key::Enter });
            self.check_element(element, presses_enter, false)?;
        }
        let target = element.map(|element| self.target(element)).transpose()?;
        let scope = self.page.address().and_then(|url| self.run.scope_of(&url));
        Ok((Step { target, scope, ..Step::new("", action) }, element))
    }

    fn element(&self, number: usize) -> Result<&'a Candidate, Refusal> {
        self.numbers.find(number, self.page).ok_or(Refusal::NoSuchElement)
    }

    fn sought(&self, index: usize) -> Option<Sought> {
        Seeker::new(index, self.run.now).sought(self.run)
    }

    fn marker(&self, text: &Text, new_id: &str) -> Result<Marker, Refusal> {
        let mut ids = self.run.workflow.parameters.iter().map(|parameter| &parameter.id);
        match text {
            Text::Parameter(id) => {
                ids.find(|known| *known == id).map(|id| Marker::to(id)).ok_or(Refusal::NoSuchParameter)
            }
            Text::Literal(text) if ids.any(|id| text.contains(&format!("{{{id}}}"))) => Err(Refusal::Mixed),
            Text::Literal(_) if self.is_task => Ok(Marker::to(new_id)),
            Text::Literal(_) => Err(Refusal::Literal),
        }
    }

    pub fn address(&self, text: &str) -> Option<Url> {
        let base =
            self.page.address().filter(|_| self.is_chat).unwrap_or_else(|| self.run.workflow.start.scope.origin.url());
        web_url(base.join(text).ok()?.as_str())
    }

    fn step_address(&self, text: &str) -> Result<Template, Refusal> {
        let url = self.address(text);
        let scope = url.as_ref().and_then(|url| self.run.scope_of(url));
        match url.zip(scope) {
            Some((_, scope)) if self.is_chat => Ok(scope.to_string().as_str().into()),
            Some((url, scope)) if url.as_str() == scope::safe_url(&url) && !scope.has_record() => {
                Ok(url.as_str().into())
            }
            _ => Err(if self.is_chat { Refusal::NotWeb } else { Refusal::Address }),
        }
    }

    /// The resolver still judges the row, the form, the frame and the kind.
    fn fits_but_for_words(&self, sought: &Sought, element: &Candidate) -> bool {
        let old = &sought.target;
        let is_restyled = old.has_role(COMMAND_ROLES) && COMMAND_ROLES.contains(&element.role.as_str());
        let relaxed = Target {
            role: if is_restyled || old.role.is_none() { Some(element.role.clone()) } else { old.role.clone() },
            input_type: old.input_type.clone().filter(|_| element.kind == Kind::Field),
            row: old.row.clone(),
            section: old.section.clone().filter(|section| section.as_literal().is_none()),
            href_contains: old.href_contains.clone(),
            frame: old.frame.clone(),
            ..Target::default()
        };
        let relaxed =
            Sought { form: sought.form, ..Sought::new(&relaxed, &self.run.step(self.index).action, &self.run.values) };
        // A link to a record is that record.
        let is_to_record = |href: &str| {
            self.page
                .address()
                .and_then(|page| page.join(href).ok())
                .is_some_and(|url| url.query().is_some() || Scope::of(&url).is_some_and(|scope| scope.has_record()))
        };
        let same_link = || {
            sought
                .link(&self.page.address()?)
                .zip(element.href.as_deref().and_then(web_url))
                .map(|((recorded, _), live)| recorded == live)
        };
        let may_be_other_record = old.row.is_none()
            && old.href_contains.is_none()
            && (old.href.iter().chain(&element.href).any(|href| is_to_record(href))
                || (old.href.is_some() && !element.row.is_empty()));
        let is_clickable_kind = sought.kind != Kind::Any || element.kind == Kind::Press;
        is_clickable_kind
            && resolve::veto(&relaxed, element, self.page).is_none()
            && (!may_be_other_record || same_link() == Some(true))
    }

    fn namesakes(&self, element: &'a Candidate) -> impl Iterator<Item = &'a Candidate> {
        let is_namesake = move |other: &&Candidate| {
            other.handle != element.handle && (&other.role, other.name()) == (&element.role, element.name())
        };
        self.page.candidates.iter().filter(is_namesake)
    }

    fn check_element(&self, element: &'a Candidate, presses_enter: bool, replaces: bool) -> Result<(), Refusal> {
        let submits = presses_enter || element.submits.is_some();
        let sent_to =
            |element: &Candidate, page: &str| without_query(element.form_action.as_deref().unwrap_or(page)).to_owned();
        let repeats = |written: &Written| {
            let is_same = written.page == self.page.url
                && (&written.element.role, written.element.name(), &written.element.href)
                    == (&element.role, element.name(), &element.href);
            let same_form = submits
                && written.submits
                && sent_to(&written.element, &written.page) == sent_to(element, &self.page.url);
            match self.is_task {
                true => {
                    (same_form || is_same)
                        && (submits || element.kind == Kind::Press)
                        && written.reached_server
                        && written.element.row == element.row
                        && written.typed == self.run.typed_so_far(self.index)
                }
                false => {
                    written.element.handle == element.handle
                        || ((is_same || same_form) && !(replaces && self.has_fresh_entries))
                }
            }
        };
        if self.written.iter().any(repeats) {
            return Err(Refusal::Repeat);
        } else if self.is_task {
            return Ok(());
        }
        let is_its_target = |index: usize| {
            self.is_here(index)
                && self.sought(index).is_some_and(|sought| resolve::veto(&sought, element, self.page).is_none())
        };
        let is_filled = self.run.entered.iter().any(|entered| entered.field == element.handle);
        if is_filled || (self.index + usize::from(replaces)..self.run.workflow.steps.len()).any(is_its_target) {
            return Err(Refusal::AnotherSteps);
        }
        let is_anchored =
            replaces && self.run.step(self.index).target.as_ref().is_some_and(|target| target.row.is_some());
        let is_in_a_list = !element.row.is_empty()
            && (self.namesakes(element).any(|other| other.row != element.row)
                || (element.kind != Kind::Field && element.form.is_none() && element.layer == Layer::Page));
        if is_in_a_list && !is_anchored { Err(Refusal::OtherRecord) } else { Ok(()) }
    }

    /// Page text as a target can hold it: as it is, or as the parameter whose value it holds.
    fn template(&self, text: &str) -> Option<(Template, Match)> {
        if !self.run.values.show_in(text) {
            return Some((text.into(), Match::Exact));
        }
        let markers = self
            .run
            .workflow
            .parameters
            .iter()
            .filter(|parameter| !parameter.sensitive)
            .map(|parameter| Marker::to(&parameter.id));
        let held = markers.filter(|marker| Wanted::new(self.run.values.get(marker), true).is_in(text));
        held.max_by_key(|marker| self.run.values.get(marker).len()).map(|marker| (marker.into(), Match::Contains))
    }

    fn target(&self, element: &'a Candidate) -> Result<Target, Refusal> {
        let plain = |text: &str| wbc_compiler::text::field(text).filter(|text| !self.run.values.show_in(text));
        let literal = |text: &Option<String>| Some(Template::from(&*plain(text.as_deref()?)?));
        let scope = |address: &Option<String>| self.run.scope_of(&web_url(address.as_deref()?)?);
        let (name, name_match) = element.name().and_then(|name| self.template(name)).unzip();
        let has_namesakes = self.namesakes(element).next().is_some();
        let row = element.row.first().filter(|_| has_namesakes && self.is_task).and_then(|cell| self.template(cell));
        let is_select = element.tag == "select";
        let target = Target {
            role: plain(&element.role),
            label: element.name().filter(|_| is_select).and_then(plain),
            name: name.filter(|_| !is_select),
            name_match: name_match.filter(|_| !is_select).unwrap_or_default(),
            id: plain(&element.id).filter(|id| !looks_generated(id)),
            field_name: plain(&element.field_name),
            input_type: if is_select { Some("select".to_owned()) } else { plain(&element.input_type) },
            href: scope(&element.href)
                .filter(|scope| !scope.has_record() && has_namesakes)
                .map(|scope| scope.to_string()),
            section: literal(&element.section).filter(|_| has_namesakes && row.is_none()),
            row: row.map(|(text, matching)| Row { text, matching, also: Vec::new() }),
            form_action: scope(&element.form_action),
            dialog: literal(&element.dialog),
            frame: scope(&element.frame),
            beside: element.is_named_beside(),
            ..Target::default()
        };
        target.has_identity().then_some(target).ok_or(Refusal::Nameless)
    }
}
