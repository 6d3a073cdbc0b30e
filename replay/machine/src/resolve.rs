//! The one function that decides which element a step acts on, in every browser.
//!
//! Evidence first rules candidates out, then scores those that are left. The best must lead by a margin, and
//! position never decides.

use url::Url;
use wbc_compiler::scope::{decoded, web_url};
use wbc_compiler::words::{self, Words, looks_generated};
use wbc_compiler::workflow::Match;

use crate::facts::{Candidate, Handle, Kind, Layer, NameSource, Page};
use crate::names::{Likeness, Wanted};
use crate::sought::{COMMAND_ROLES, Sought};

const MARGIN: u32 = 2;

/// An element that the evidence singled out. Only this module makes one, and only one can be dispatched to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resolved(Handle);

impl Resolved {
    pub fn handle(self) -> Handle {
        self.0
    }
}

pub(crate) struct Found<'a> {
    pub element: Resolved,
    pub candidate: &'a Candidate,
    /// Some of the evidence disagrees, so a better match may yet appear.
    pub drifted: bool,
}

pub(crate) enum Resolution<'a> {
    /// More than one only if they do the same thing, as links to one address do.
    Found(Vec<Found<'a>>),
    Ambiguous(Vec<&'a Candidate>),
    Missing,
}

/// Why a candidate is not the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Veto {
    #[error("another name")]
    Name,
    #[error("another kind of element")]
    Kind,
    #[error("hidden")]
    Hidden,
    #[error("in another frame")]
    Frame,
    #[error("another address")]
    Address,
    #[error("in another row")]
    Row,
    #[error("under another heading")]
    Section,
    #[error("in another form")]
    Form,
    #[error("not in a dialog or menu")]
    Layer,
    #[error("in another dialog")]
    Dialog,
}

struct Fit<'a> {
    candidate: &'a Candidate,
    name: Option<Likeness>,
    row: Option<Likeness>,
    holds_field_name: bool,
    score: u32,
    drifted: bool,
}

pub(crate) fn resolve<'a>(sought: &Sought, page: &'a Page) -> Resolution<'a> {
    let Some(url) = page.address() else { return Resolution::Missing };
    let mut fits: Vec<Fit> =
        page.candidates.iter().filter_map(|candidate| judge(sought, candidate, page, &url).ok()).collect();
    // A file input is often hidden behind a button, but a visible one still comes first.
    if fits.iter().any(|fit| fit.candidate.visible) {
        fits.retain(|fit| fit.candidate.visible);
    }
    let best_row = fits.iter().map(|fit| fit.row).max().flatten();
    fits.retain(|fit| fit.row == best_row);
    fits.sort_by_key(|fit| std::cmp::Reverse(fit.score));
    let Some(best) = fits.first() else { return Resolution::Missing };

    let only_contains = best.name == Some(Likeness::Contains) || best_row == Some(Likeness::Contains);
    // The label says one field and the field name another: the page has changed in a way that a person must judge.
    let contradicts = |fit: &Fit| {
        (fit.holds_field_name && !best.holds_field_name)
            || (fit.name.is_some() && best.name.is_none() && !sought.names.is_empty())
    };
    let is_rival =
        |fit: &&Fit| best.score - fit.score < MARGIN || (only_contains && fit.name == best.name) || contradicts(fit);
    let mut rivals: Vec<&Fit> = fits.iter().filter(is_rival).collect();
    if let Some(neighbour) = sought.target.after.as_deref().filter(|_| !only_contains && !fits.iter().any(contradicts))
    {
        let follows = |fit: &&Fit| fit.candidate.after.as_deref().is_some_and(|after| words::same(after, neighbour));
        if rivals.iter().any(follows) {
            rivals.retain(follows);
        }
    }
    if page.overflow || !rivals.iter().all(|fit| do_the_same(fit.candidate, rivals[0].candidate)) {
        return Resolution::Ambiguous(rivals.iter().map(|fit| fit.candidate).collect());
    }
    let found = |fit: &&Fit<'a>| Found {
        element: Resolved(fit.candidate.handle),
        candidate: fit.candidate,
        drifted: fit.drifted,
    };
    Resolution::Found(rivals.iter().map(found).collect())
}

/// Why the candidate is not the target, if something rules it out.
pub(crate) fn veto(sought: &Sought, candidate: &Candidate, page: &Page) -> Option<Veto> {
    judge(sought, candidate, page, &page.address()?).err()
}

fn do_the_same(one: &Candidate, other: &Candidate) -> bool {
    let real_address = one.href.as_deref().is_some_and(|href| href.starts_with("http") && !href.ends_with(['#', '!']));
    let same_link = real_address && one.href == other.href;
    let same_submission = one.submits.is_some()
        && one.form.is_some()
        && one.row == other.row
        && (&one.submits, one.form) == (&other.submits, other.form);
    let nested =
        one.outermost.is_some() && (one.outermost, one.handle.document) == (other.outermost, other.handle.document);
    one.handle == other.handle || nested || same_link || same_submission
}

fn judge<'a>(sought: &Sought, candidate: &'a Candidate, shown: &Page, page: &Url) -> Result<Fit<'a>, Veto> {
    let target = &sought.target;
    let holds = |recorded: &Option<String>, live: &str| recorded.as_deref() == Some(live);
    let (holds_id, holds_field_name) =
        (holds(&target.id, &candidate.id), holds(&target.field_name, &candidate.field_name));
    let stable_id = holds_id && !looks_generated(&candidate.id);
    let link = sought.link(page).zip(candidate.href.as_deref().and_then(web_url));
    let same_address = link.as_ref().is_some_and(|((recorded, _), live)| recorded == live);

    let name = best_name(sought, candidate).filter(|&likeness| match likeness {
        Likeness::Contains => sought.accepts_containing(),
        Likeness::OtherNumbers => stable_id || same_address,
        _ => true,
    });
    let identified = match () {
        () if name.is_some() => true,
        () if sought.is_named_by_value() => false,
        () if !sought.names.is_empty() => survives_rewording(sought, candidate, holds_field_name, stable_id),
        () if target.field_name.is_some() => holds_field_name,
        () => target.id.is_none() || holds_id,
    };
    require(identified, Veto::Name)?;
    let same_role = target.role.as_deref().is_none_or(|role| has_role(candidate, role));
    let same_type = target
        .input_type
        .as_deref()
        .is_none_or(|kind| kind.eq_ignore_ascii_case(&candidate.input_type) || kind == candidate.tag);
    require(kind_fits(sought, candidate, same_role, same_type), Veto::Kind)?;
    let frame = candidate.frame.as_deref().map_or(Some(page.clone()), web_url);
    let in_frame = |scope: &wbc_compiler::scope::Scope| frame.as_ref().is_some_and(|url| scope.matches(url));
    require(
        target.frame.as_ref().map_or(candidate.frame.is_none() || !target.selectors.is_empty(), in_frame),
        Veto::Frame,
    )?;
    require(link.as_ref().is_none_or(|((_, family), live)| family.matches(live)), Veto::Address)?;
    let address_words =
        || Words::of(&decoded(candidate.href.as_deref().and_then(web_url).as_ref().map_or("", Url::path)));
    require(sought.href_words.as_ref().is_none_or(|wanted| address_words().contains(&wanted.words)), Veto::Address)?;
    let row =
        sought.row.as_ref().map(|wanted| row_likeness(sought, wanted, &candidate.row).ok_or(Veto::Row)).transpose()?;
    let is_under = |wanted: &Wanted| {
        wanted.likeness(candidate.section.as_deref().unwrap_or_default()) >= Some(Likeness::SameWords)
    };
    require(sought.section.as_ref().is_none_or(is_under), Veto::Section)?;
    require(sought.form.zip(candidate.form).is_none_or(|(typed_into, own)| typed_into == own), Veto::Form)?;
    let sent_to = target.form_action.as_ref().zip(candidate.form_action.as_deref().and_then(web_url));
    require(sent_to.is_none_or(|(recorded, live)| recorded.matches(&live)), Veto::Form)?;
    let is_under = target
        .under
        .as_deref()
        .is_some_and(|heading| candidate.section.as_deref().is_some_and(|live| words::same(heading, live)));
    let heading_is_elsewhere =
        |heading: &str| !is_under && shown.headings.iter().any(|live| words::same(heading, live));
    require(
        !target.under.as_deref().is_some_and(heading_is_elsewhere) || holds_field_name && stable_id,
        Veto::Section,
    )?;
    let is_in = |(wanted, title): (&Wanted, &String)| wanted.likeness(title) >= Some(Likeness::SameWords);
    require(sought.dialog.as_ref().zip(candidate.dialog.as_ref()).is_none_or(is_in), Veto::Dialog)?;
    require(!target.in_overlay || candidate.layer != Layer::Page, Veto::Layer)?;
    require(candidate.visible || sought.kind == Kind::File, Veto::Hidden)?;

    let name_points = match name {
        Some(Likeness::Identical) => 16,
        Some(Likeness::OtherCase) => 14,
        Some(Likeness::SameWords) => 10,
        Some(Likeness::OtherNumbers) => 6,
        Some(Likeness::Contains) => 2,
        None => 0,
    };
    let in_typed_form = sought.form.is_some() && sought.form == candidate.form;
    let in_overlay = target.in_overlay && candidate.layer == Layer::Overlay;
    let bonuses = [
        (holds_field_name, 8),
        (stable_id, 3),
        (same_address && !sought.is_named_by_value(), 2),
        (in_typed_form, 3),
        (in_overlay, 3),
        (same_role && candidate.clickable, 2),
        (same_type, 1),
        (is_under, 2),
    ];
    let drifted = !same_role
        || (!sought.names.is_empty() && name < Some(Likeness::SameWords) && !sought.accepts_containing() && !stable_id)
        || (target.field_name.is_some() && !holds_field_name)
        || (sought.form.is_some() && !in_typed_form)
        || (target.under.is_some() && !is_under)
        || (target.in_overlay && !in_overlay);
    let score = name_points + bonuses.iter().filter(|(earned, _)| *earned).map(|(_, points)| points).sum::<u32>();
    Ok(Fit { candidate, name, row, holds_field_name, score, drifted })
}

/// WebBrain knows fewer roles than ARIA does, so a recorded one may be the coarser of the two.
fn has_role(candidate: &Candidate, recorded: &str) -> bool {
    const PLAIN: &[&str] =
        &["cell", "rowheader", "columnheader", "row", "paragraph", "strong", "emphasis", "code", "time", "group"];
    recorded.eq_ignore_ascii_case(&candidate.role)
        || match recorded {
            "textbox" => candidate.kind == Kind::Field && candidate.tag != "select",
            "combobox" => candidate.tag == "select",
            "checkbox" => candidate.input_type == "checkbox",
            "label" => candidate.tag == "label",
            "none" | "presentation" => candidate.role == "generic",
            "generic" => PLAIN.contains(&candidate.role.as_str()) || candidate.tag == "summary",
            _ => false,
        }
}

fn require(holds: bool, otherwise: Veto) -> Result<(), Veto> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn best_name(sought: &Sought, candidate: &Candidate) -> Option<Likeness> {
    // A select that was known only by its option is the one that offers that option.
    let options = candidate
        .options
        .iter()
        .filter(|_| sought.target.label.is_none())
        .map(|option| (NameSource::Content, &option.text));
    let live = || candidate.names.iter().map(|(source, name)| (*source, name)).chain(options.clone());
    let has_text_beside = candidate.names.iter().any(|(source, _)| *source == NameSource::Beside);
    let is_known_otherwise = !sought.target.beside
        && sought.target.id.as_ref().is_some_and(|id| *id == candidate.id && !looks_generated(id));
    let likeness = |wanted: &Wanted, source, name: &str| match source {
        // A value that is only a part of the text, as in a highlighted match, names nothing.
        NameSource::OwnText | NameSource::Content if wanted.is_value => None,
        NameSource::OwnText if sought.target.text.is_some() => None,
        // WebBrain names a box after the text before it, which is another box's if its own follows it.
        NameSource::Beside => wanted.likeness(name).filter(|_| sought.target.beside),
        NameSource::Near if has_text_beside && !is_known_otherwise => None,
        NameSource::OwnText | NameSource::Near | NameSource::Content => {
            wanted.likeness(name).map(|likeness| likeness.min(Likeness::SameWords))
        }
        _ => wanted.likeness(name),
    };
    let by_value = sought.is_named_by_value();
    let wanted = sought.names.iter().filter(|wanted| wanted.is_value || !by_value);
    wanted.flat_map(|wanted| live().filter_map(move |(source, name)| likeness(wanted, source, name))).max()
}

/// A field's name attribute outlives its label. A button or link whose words changed is another one.
fn survives_rewording(sought: &Sought, candidate: &Candidate, holds_field_name: bool, stable_id: bool) -> bool {
    let labels =
        || candidate.names.iter().filter(|(source, _)| !matches!(source, NameSource::Content | NameSource::Near));
    let label_says_field_name = || {
        let own = words::of_identifier(&candidate.field_name);
        let telling = |word: &String| word.len() >= 3 && !words::has_digit(word) && own.contains(word);
        labels().any(|(_, label)| Words::of(label).as_slice().iter().any(telling))
    };
    let same_field = match sought.target.field_name {
        Some(_) => holds_field_name,
        None => stable_id,
    };
    match candidate.kind {
        Kind::Field | Kind::File => {
            same_field && (!looks_generated(&candidate.field_name) || !holds_field_name || labels().count() == 0)
        }
        // The boxes of a group share their field name.
        Kind::Toggle => {
            same_field
                && candidate.input_type == "checkbox"
                && !candidate.field_name.ends_with("[]")
                && label_says_field_name()
        }
        Kind::Text | Kind::Table => stable_id,
        Kind::Press | Kind::Any => false,
    }
}

fn kind_fits(sought: &Sought, candidate: &Candidate, same_role: bool, same_type: bool) -> bool {
    let target = &sought.target;
    let same_tag = target.tag.as_deref().is_none_or(|tag| tag == candidate.tag);
    let known_only_by_kind = sought.names.is_empty() && target.id.is_none() && target.field_name.is_none();
    if !target.selectors.is_empty() {
        return true;
    }
    if known_only_by_kind && !(same_role && same_type && same_tag) {
        return false;
    }
    // A secret must not be typed where it would show, nor plain text where a secret belongs.
    let is_password = |kind: &str| kind == "password";
    match sought.kind {
        Kind::Field => {
            let swaps_secrecy = target
                .input_type
                .as_deref()
                .is_some_and(|kind| is_password(kind) != is_password(&candidate.input_type));
            candidate.kind == Kind::Field
                && (!swaps_secrecy || target.field_name.as_deref() == Some(&candidate.field_name))
        }
        Kind::Toggle => {
            candidate.kind == Kind::Toggle
                && (target.role.is_none() || target.has_role(&["radio"]) == (candidate.role == "radio"))
        }
        Kind::File | Kind::Text | Kind::Table => candidate.kind == sought.kind,
        Kind::Press if same_role => true,
        Kind::Press => {
            let is_command = COMMAND_ROLES.contains(&candidate.role.as_str())
                || (candidate.role == "generic" && candidate.clickable);
            let was_command = target.has_role(COMMAND_ROLES) || target.has_role(&["generic"]);
            candidate.kind == Kind::Press && was_command && is_command && !sought.is_named_by_value()
        }
        Kind::Any if target.role.is_some() => same_role || candidate.kind == Kind::Field,
        Kind::Any => candidate.clickable || (target.tag.is_some() && same_tag) || target.id.is_some() || target.focused,
    }
}

/// A row has the wanted text if one cell, or several in a row, say exactly that.
fn row_likeness(sought: &Sought, wanted: &Wanted, cells: &[String]) -> Option<Likeness> {
    let row = sought.target.row.as_ref()?;
    let exactly = |wanted: &Wanted| {
        let length = wanted.words.as_slice().len().max(1);
        let runs =
            (0..cells.len()).flat_map(|start| (start + 1..=cells.len().min(start + length)).map(move |end| start..end));
        runs.filter_map(|run| wanted.likeness(&cells[run].join(" ")))
            .filter(|&likeness| likeness >= Likeness::SameWords)
            .max()
    };
    let contains = || cells.iter().any(|cell| wanted.is_in(cell)) || wanted.is_in(&cells.join(" "));
    let likeness =
        exactly(wanted).or_else(|| (row.matching == Match::Contains && contains()).then_some(Likeness::Contains))?;
    let still_there = 1 + row.also.iter().filter(|cell| exactly(&Wanted::new(cell, true)).is_some()).count();
    (2 * still_there > row.also.len()).then_some(likeness)
}
