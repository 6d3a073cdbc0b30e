//! Takes every value out of the actions and puts a parameter in its place.

use secrecy::{ExposeSecret, SecretString};
use url::{Position, Url, form_urlencoded};

use super::naming;
use crate::error::{Cause, CompileError};
use crate::ir::{ActionId, Fate, Intent, Ir, Opening, Place, Value, ValueId};
use crate::scope::{self, decoded};
use crate::text;
use crate::trace::evidence::REDACTED;
use crate::words::Words;
use crate::workflow::{self, FileSource, MAX_PARAMETERS, Marker, ParameterKind, Spelling, Template, Typing};

pub(super) fn declare(ir: &mut Ir, lifted: &[(String, SecretString)]) -> Result<(), CompileError> {
    for (id, text) in lifted {
        let refuse = |problem| Err(CompileError::Lift { id: id.clone(), problem });
        if id.is_empty() || text::parameter_id(id) != id.to_ascii_lowercase() {
            return refuse("a parameter's id may have only a-z, 0-9, _ and -");
        }
        let value = add_value(ir, Some(text.expose_secret()), None);
        if name_value(ir, value, &id.to_ascii_lowercase(), None, ParameterKind::Text).id != id.to_ascii_lowercase() {
            return refuse("this id is given twice");
        }
    }
    let mut downloads: Vec<(Option<u64>, ActionId)> = Vec::new();
    for id in 0..ir.actions.len() {
        let intent = std::mem::replace(&mut ir.actions[id].intent, Intent::Unsupported(Cause::UnknownTool));
        let action = match intent {
            // No step types it, but the page may still show it.
            Intent::Type { text: Some(ref text), .. } if ir.actions[id].fate != Fate::Kept => {
                add_value(ir, Some(text.expose_secret()), Some(id));
                None
            }
            _ if ir.actions[id].fate != Fate::Kept => None,
            Intent::Type { ref text, clear, submit } => {
                Some(typing(ir, id, text.as_ref().map(ExposeSecret::expose_secret), clear, submit))
            }
            Intent::Open { ref url, how } => {
                let url = address(ir, id, url);
                Some(match how {
                    Opening::Here => workflow::Action::Navigate { url },
                    Opening::NewTab => workflow::Action::NewTab { url },
                    Opening::Download { id: download } => {
                        downloads.push((download, id));
                        workflow::Action::DownloadFile { url }
                    }
                })
            }
            Intent::Upload { ref path, download } => {
                let source = downloads.iter().find(|(known, _)| known.is_some() && *known == download);
                let file = match source {
                    Some(&(_, step)) => FileSource::Download { step: ir.step_id(step) },
                    None => FileSource::Parameter(field_value(
                        ir,
                        id,
                        path.as_ref().map(ExposeSecret::expose_secret),
                        ParameterKind::File,
                    )),
                };
                // Pages repeat a file's name, never its path.
                let name =
                    path.as_ref().and_then(|path| path.expose_secret().rsplit(['/', '\\']).next().map(str::to_owned));
                add_value(ir, name.or(ir.actions[id].outcome.file_name.clone()).as_deref(), Some(id));
                Some(workflow::Action::UploadFile { file })
            }
            Intent::Read { ref text, table } => {
                let field = ir.actions[id].target().cloned().unwrap_or_default();
                let (stem, _) = naming::for_field(&field, |source| !table && !ir.shows_a_value(source, id));
                let value = add_value(ir, (!table).then(|| text.expose_secret()), Some(id));
                ir.values[value].is_output = true;
                let output = name_value(
                    ir,
                    value,
                    stem.as_deref().unwrap_or(if table { "table" } else { "text" }),
                    None,
                    ParameterKind::Text,
                )
                .id;
                Some(if table { workflow::Action::ReadTable { output } } else { workflow::Action::ReadText { output } })
            }
            Intent::Ready(_) | Intent::Drag | Intent::Unsupported(_) => None,
        };
        ir.actions[id].intent = action.map_or(intent, Intent::Ready);
        let answer = ir.actions[id].outcome.dialog.as_ref().and_then(|dialog| dialog.text.clone());
        if let Some(answer) = answer.filter(|_| ir.actions[id].fate == Fate::Kept) {
            let value = add_value(ir, Some(answer.as_str()).filter(|answer| *answer != REDACTED), Some(id));
            ir.actions[id].outcome.answer = Some(name_value(ir, value, "answer", None, ParameterKind::Text));
            ir.values[value].parameter.iter_mut().for_each(|parameter| parameter.sensitive = answer == REDACTED);
        }
    }
    match ir.values.iter().filter(|value| value.parameter.is_some() && !value.is_output).count() {
        count if count > MAX_PARAMETERS => Err(CompileError::TooManyParameters(count)),
        _ => Ok(()),
    }
}

fn add_value(ir: &mut Ir, text: Option<&str>, entered_by: Option<ActionId>) -> ValueId {
    let words = text.map(Words::of).unwrap_or_default();
    ir.values.push(Value { recorded: text.map(Into::into), words, entered_by, parameter: None, is_output: false });
    ir.values.len() - 1
}

fn name_value(ir: &mut Ir, value: ValueId, stem: &str, label: Option<String>, kind: ParameterKind) -> Marker {
    let taken: Vec<&str> = ir.values.iter().filter_map(|value| Some(value.parameter.as_ref()?.id.as_str())).collect();
    let mut parameter = naming::unique(stem, label, kind, &taken);
    // A field that the recording only cleared may be left empty.
    parameter.required = !ir.values[value].is("");
    Marker::to(&ir.values[value].parameter.insert(parameter).id)
}

fn typing(ir: &mut Ir, id: ActionId, typed: Option<&str>, clear: bool, submit: bool) -> workflow::Action {
    let text = field_value(ir, id, typed, ParameterKind::Text);
    match ir.actions[id].tool.as_str() {
        "set_field" => workflow::Action::SetField { text, clear: (!clear).then_some(false), submit },
        "type_ax" => workflow::Action::TypeAx(Typing { text, clear }),
        _ => workflow::Action::TypeText(Typing { text, clear }),
    }
}

fn field_value(ir: &mut Ir, id: ActionId, typed: Option<&str>, kind: ParameterKind) -> Marker {
    let field = ir.actions[id].target().cloned().unwrap_or_default();
    // The same text in the same field again, or text that the user lifted, is one value. Elsewhere it may be chance.
    let same_field = |at: ActionId| {
        ir.actions[at].target() == Some(&field) && ir.url_of(at).map(Url::path) == ir.url_of(id).map(Url::path)
    };
    let known = ir.values.iter().enumerate().find_map(|(index, value)| {
        let repeats =
            typed.is_some_and(|typed| value.is(typed)) && (value.is_output || value.entered_by.is_none_or(same_field));
        Some((index, value.marker().filter(|_| repeats)?))
    });
    let (value, marker) = known.unwrap_or_else(|| {
        let (stem, label) = naming::for_field(&field, |source| !ir.shows_a_value(source, id));
        let position = ir.values.iter().filter(|value| value.parameter.is_some()).count() + 1;
        let value = add_value(ir, typed, Some(id));
        (value, name_value(ir, value, &stem.unwrap_or_else(|| format!("input_{position}")), label, kind))
    });
    ir.add_flow(value, id, Place::Entry);
    marker
}

/// The address with a parameter for each query value, id-like segment and fragment, and for each earlier value in it.
fn address(ir: &mut Ir, id: ActionId, url: &Url) -> Template {
    let mut template = Template::from(url.origin().ascii_serialization().as_str());
    let mut collection = String::new();
    let mut prefix = String::new();
    for segment in url.path().split('/').skip(1) {
        template.push_text("/");
        prefix = format!("{prefix}/{segment}");
        let text = decoded(segment);
        // A part of the site that the run had been to before the value was typed owes nothing to the value.
        let visited_before = |value: &Value| {
            let pages = value.entered_by.map_or(&[][..], |at| &ir.pages[..=ir.page_of(at)]);
            pages.iter().flatten().any(|page| format!("{}/", page.path()).starts_with(&format!("{prefix}/")))
        };
        let words = Words::of(&text);
        let echoes = ir.values.iter().any(|value| value.shows_in(&words) && !visited_before(value));
        if echoes || scope::is_id_like(&text) {
            let stem = if collection.is_empty() { "id".to_owned() } else { format!("{collection}_id") };
            template.push_marker(address_value(ir, id, &text, &stem, looks_like_a_token(&text)));
        } else {
            template.push_text(segment);
            collection = naming::readable_id(&text).unwrap_or_default();
        }
    }
    for (index, pair) in url.query().into_iter().flat_map(|query| query.split('&')).enumerate() {
        template.push_text(if index == 0 { "?" } else { "&" });
        let (key, value) = form_urlencoded::parse(pair.as_bytes()).next().unwrap_or_default();
        match pair.split_once('=') {
            Some((raw_key, _)) => {
                template.push_text(&format!("{raw_key}="));
                if !value.is_empty() {
                    let stem = naming::readable_id(&key).unwrap_or_else(|| "query".into());
                    template.push_marker(address_value(ir, id, &value, &stem, looks_like_a_token(&value)));
                }
            }
            None if key.is_empty() => {}
            None => template.push_marker(address_value(ir, id, &key, "query", looks_like_a_token(&key))),
        }
    }
    if let Some(fragment) = url[Position::AfterQuery..].strip_prefix('#').filter(|fragment| !fragment.is_empty()) {
        template.push_text("#");
        template.push_marker(address_value(ir, id, fragment, "fragment", fragment.contains("token")));
    }
    template
}

/// Long, and not a number or a UUID.
fn looks_like_a_token(text: &str) -> bool {
    scope::is_id_like(text) && !text.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
}

fn address_value(ir: &mut Ir, id: ActionId, text: &str, stem: &str, sensitive: bool) -> Marker {
    let spellings = [None, Some(Spelling::Slug), Some(Spelling::Lower), Some(Spelling::Upper)];
    let earlier = ir.values_before(id).into_iter().find_map(|index| {
        let value = &ir.values[index];
        let recorded = value.recorded.as_ref().filter(|_| value.words.is_distinctive())?.expose_secret();
        let spells = |spelling: &Option<Spelling>| spelling.map_or(recorded == text, |how| how.apply(recorded) == text);
        Some((index, Marker { spelling: spellings.into_iter().find(spells)?, ..value.marker()? }))
    });
    let (value, marker) = earlier.unwrap_or_else(|| {
        let value = add_value(ir, Some(text), Some(id));
        let marker = name_value(ir, value, stem, None, ParameterKind::Text);
        ir.values[value].parameter.iter_mut().for_each(|parameter| parameter.sensitive = sensitive);
        (value, marker)
    });
    ir.add_flow(value, id, Place::Entry);
    marker
}
