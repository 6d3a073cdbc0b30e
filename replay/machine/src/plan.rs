//! Turns a step and its resolved element into input.

use std::path::Path;

use wbc_compiler::words::Words;
use wbc_compiler::workflow::{Action, ExpectedKind, FileSource, Key, Marker, Step, Typing};

use crate::Problem;
use crate::facts::{Candidate, Download, Kind, SelectOption};
use crate::protocol::{Gesture, Input};
use crate::readback::Wish;
use crate::resolve::{Found, Resolved};
use crate::run::Run;

const DEFAULT_SCROLL: u32 = 500;

/// A `set_field` that submits takes two inputs; every other step takes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Whole,
    /// Enter in the field that was just filled.
    Submit,
    /// A click on the suggestion that has the value, where WebBrain would take whichever came first.
    Suggestion,
}

#[derive(Clone)]
pub(crate) struct Plan {
    pub input: Input,
    pub element: Option<Candidate>,
    /// What the element should hold afterwards.
    pub wish: Option<Wish>,
    pub writes: bool,
    pub submits: bool,
    /// The part that must follow before the step is done.
    pub next: Option<Part>,
}

impl Plan {
    /// Whether the element is as the step would leave it, so that acting would only undo that.
    pub fn is_needless(&self) -> bool {
        let already =
            self.wish.as_ref().zip(self.element.as_ref()).is_some_and(|(wish, element)| wish.is_met_by(&element.state));
        already && matches!(self.input, Input::On(_, Gesture::Click | Gesture::Choose(_)))
    }
}

/// For a step with no target. `focused` is the element that a key would go to.
pub(crate) fn untargeted(run: &Run, step: &Step, focused: Option<&Candidate>) -> Result<Plan, Problem> {
    let address = |url| {
        run.addresses
            .get(&step.id)
            .cloned()
            .or_else(|| run.values.url(url))
            .ok_or_else(|| Problem::Unreachable("its address is not valid with these values".into()))
    };
    let input = match &step.action {
        Action::Navigate { url } => Input::Open(address(url)?),
        Action::NewTab { url } => Input::OpenInNewTab(address(url)?),
        Action::DownloadFile { url } => Input::Download(address(url)?),
        Action::GoBack {} => Input::Travel(-1),
        Action::GoForward {} => Input::Travel(1),
        Action::PressKeys { key } => Input::Press(*key),
        Action::Scroll { direction, amount } => {
            Input::Scroll(*direction, amount.map_or(DEFAULT_SCROLL, |amount| amount as u32))
        }
        _ => return Err(Problem::TargetMissing),
    };
    let submits = matches!((&input, focused), (Input::Press(key), Some(focused)) if key_submits(*key, focused));
    Ok(Plan { input, element: None, wish: None, writes: step.writes(), submits, next: None })
}

fn key_submits(key: Key, element: &Candidate) -> bool {
    (key == Key::Enter && element.form.is_some()) || (key == Key::Space && element.submits.is_some())
}

pub(crate) fn on_element(
    run: &Run,
    step: &Step,
    part: Part,
    found: &Found,
    drop_on: Option<Resolved>,
) -> Result<Plan, Problem> {
    let element = found.candidate;
    let (mut wish, mut next) = (None, None);
    let gesture = match (&step.action, part) {
        (_, Part::Submit) => Gesture::Submit,
        (_, Part::Suggestion) => Gesture::Click,
        (Action::TypeAx(Typing { text, clear }) | Action::TypeText(Typing { text, clear }), _) => {
            enter(run, text, *clear, element, &mut wish)?
        }
        (Action::SetField { text, clear, submit }, _) => {
            let stays = step.expected.kind != ExpectedKind::UrlChanged && step.expected.page.is_none();
            let suggests = element.role == "combobox" && element.tag != "select" && stays;
            next = submit.then_some(if suggests { Part::Suggestion } else { Part::Submit });
            enter(run, text, clear.unwrap_or(true), element, &mut wish)?
        }
        (Action::SetChecked { checked }, _) => {
            wish = Some(Wish::Checked(*checked));
            Gesture::Click
        }
        (Action::UploadFile { file }, _) => {
            let path = file_path(run, file)?;
            wish = Path::new(path).file_name().map(|name| Wish::Exactly(name.to_string_lossy().into_owned()));
            Gesture::Attach(path.into())
        }
        (Action::PressKeys { key }, _) => Gesture::Press(*key),
        (Action::Hover {}, _) => Gesture::Hover,
        (Action::DoubleClick {}, _) => Gesture::DoubleClick,
        (Action::DragDrop { .. }, _) => Gesture::DragTo(drop_on.ok_or(Problem::TargetMissing)?),
        (Action::Scroll { direction, amount }, _) => {
            Gesture::Scroll(*direction, amount.map_or(DEFAULT_SCROLL, |amount| amount as u32))
        }
        _ => {
            wish = step.expected.value.filter(|_| element.state.checked.is_some()).map(Wish::Checked);
            Gesture::Click
        }
    };
    let (writes, submits) = match &gesture {
        Gesture::Fill { replace, .. } => (!replace, false),
        Gesture::Choose(_) => (true, false),
        Gesture::Submit => (true, element.form.is_some()),
        Gesture::Press(key) => (step.writes(), key_submits(*key, element)),
        Gesture::Click | Gesture::DoubleClick => {
            let is_forms_button = element.form.is_some() && element.kind == Kind::Press && element.role == "button";
            (step.writes(), is_forms_button || element.submits.is_some())
        }
        _ => (step.writes(), false),
    };
    let wish = wish.filter(|_| !step.expected.reformats);
    Ok(Plan { input: Input::On(found.element, gesture), element: Some(element.clone()), wish, writes, submits, next })
}

fn enter(
    run: &Run,
    marker: &Marker,
    replace: bool,
    field: &Candidate,
    wish: &mut Option<Wish>,
) -> Result<Gesture, Problem> {
    let value = run.values.get(marker);
    if field.tag == "select" {
        let index = option_for(value, &field.options).ok_or_else(|| Problem::NoSuchOption(marker.id.clone()))?;
        *wish = Some(Wish::Exactly(field.options[index].value.clone()));
        return Ok(Gesture::Choose(index));
    }
    let replaces_all = replace || field.state.value.as_deref().is_none_or(str::is_empty);
    *wish = Some(if replaces_all { Wish::Text(value.to_owned()) } else { Wish::EndsWith(value.to_owned()) });
    Ok(Gesture::Fill { text: value.into(), replace: replaces_all, by_keys: run.typing_by_keys.contains(&field.handle) })
}

/// By text, then by value, then by words. Never by a part of the text: "Niger" is not "Nigeria".
fn option_for(wanted: &str, options: &[SelectOption]) -> Option<usize> {
    let words = Words::of(wanted);
    let tests: [&dyn Fn(&SelectOption) -> bool; 4] = [
        &|option| option.text == wanted.trim(),
        &|option| option.value == wanted,
        &|option| option.text.to_lowercase() == wanted.trim().to_lowercase(),
        &|option| {
            crate::names::Wanted::new(wanted, true).likeness(&option.text) >= Some(crate::names::Likeness::SameWords)
                && !words.is_empty()
        },
    ];
    let passing = |test: &&dyn Fn(&SelectOption) -> bool| {
        (0..options.len()).filter(|&index| options[index].enabled && test(&options[index])).collect::<Vec<_>>()
    };
    let best = tests.iter().map(passing).find(|indexes| !indexes.is_empty())?;
    best.iter().all(|&index| options[index].value == options[best[0]].value).then_some(best[0])
}

fn file_path<'a>(run: &'a Run, file: &FileSource) -> Result<&'a str, Problem> {
    match file {
        FileSource::Parameter(marker) => Ok(run.values.get(marker)),
        FileSource::Download { step } => {
            match run.downloaded_by.get(step).and_then(|&index| run.downloads.get(index)) {
                Some(Download::Saved(path)) => Ok(path),
                _ => Err(Problem::NoFile(step.clone())),
            }
        }
    }
}
