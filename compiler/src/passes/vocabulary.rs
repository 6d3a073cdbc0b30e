//! Words that belong to an application's controls rather than to its data. They only settle what the recording
//! leaves open; structure decides first, in any language.

use crate::words::{self, Words};
use crate::workflow::Target;

/// What is done to one record among others.
const RECORD_VERBS: &[&str] = &[
    "delete",
    "remove",
    "edit",
    "change",
    "view",
    "open",
    "show",
    "details",
    "select",
    "choose",
    "approve",
    "reject",
    "accept",
    "decline",
    "archive",
    "restore",
    "pay",
    "refund",
    "download",
    "duplicate",
    "revoke",
    "disable",
    "enable",
    "follow",
    "assign",
    "loschen",
    "entfernen",
    "bearbeiten",
    "supprimer",
    "modifier",
    "eliminar",
    "borrar",
    "editar",
    "excluir",
    "elimina",
    "verwijderen",
    "удалить",
];

const OTHER_COMMANDS: &[&str] = &[
    "save", "cancel", "close", "submit", "send", "search", "next", "back", "continue", "done", "ok", "yes", "no",
    "add", "create", "update", "apply", "confirm", "publish", "share", "print", "export", "import", "upload", "help",
];

pub(super) fn acts_on_a_record(name: &str) -> bool {
    Words::of(name).as_slice().first().is_some_and(|word| RECORD_VERBS.contains(&word.as_str()))
}

/// Whether a control says that it changes a record, whatever kind of request it sends.
pub(super) fn names_a_change(name: &str) -> bool {
    const ONLY_OPENING: &[&str] = &[
        "edit",
        "change",
        "view",
        "open",
        "show",
        "details",
        "select",
        "choose",
        "download",
        "bearbeiten",
        "modifier",
        "editar",
    ];
    const ALSO_CHANGING: &[&str] = &["save", "submit", "send", "confirm", "publish", "mark", "unsubscribe"];
    Words::of(name).as_slice().first().map(String::as_str).is_some_and(|verb| {
        ALSO_CHANGING.contains(&verb) || (RECORD_VERBS.contains(&verb) && !ONLY_OPENING.contains(&verb))
    })
}

pub(super) fn is_command(words: &Words) -> bool {
    matches!(words.as_slice(), [word] if RECORD_VERBS.contains(&word.as_str()) || OTHER_COMMANDS.contains(&word.as_str()))
}

/// Whether typing into the field asks the page for results.
pub(super) fn is_search_field(field: &Target) -> bool {
    const SEARCHING: &[&str] =
        &["search", "searchbox", "searchbar", "q", "query", "filter", "find", "lookup", "keyword"];
    let texts = [&field.role, &field.input_type, &field.field_name, &field.id, &field.label, &field.placeholder];
    let texts = texts.into_iter().flatten().map(String::as_str).chain(field.literal_name());
    texts.flat_map(words::of_identifier).any(|word| SEARCHING.contains(&word.as_str()))
}

/// Whether a control's name is an answer to a banner that nobody asked for.
pub(super) fn dismisses(name: &str) -> bool {
    const ANSWERS: &[&str] = &[
        "accept",
        "agree",
        "allow",
        "reject",
        "decline",
        "deny",
        "close",
        "dismiss",
        "ok",
        "okay",
        "got",
        "understand",
        "understood",
        "thanks",
        "later",
        "skip",
        "not",
        "necessary",
        "essential",
        "x",
        "akzeptieren",
        "ablehnen",
        "schliessen",
        "accepter",
        "refuser",
        "fermer",
        "aceptar",
        "rechazar",
        "cerrar",
    ];
    let words = Words::of(name);
    words.as_slice().len() <= 5
        && (words.is_empty() || words.as_slice().iter().any(|word| ANSWERS.contains(&word.as_str())))
}
