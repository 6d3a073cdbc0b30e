//! Key presses and mouse events as WebDriver's actions.

use serde_json::{Value, json};
use wbc_compiler::workflow::Key;

use crate::protocol::Pointer;

pub(super) fn mouse(context: &str, movements: &[Pointer]) -> Value {
    let action = |movement: &Pointer| match *movement {
        Pointer::Move((x, y)) | Pointer::Drag((x, y)) => json!({"type": "pointerMove", "x": x, "y": y}),
        Pointer::Press(..) => json!({"type": "pointerDown", "button": 0}),
        Pointer::Release(..) => json!({"type": "pointerUp", "button": 0}),
    };
    let actions: Vec<Value> = movements.iter().map(action).collect();
    json!({"context": context, "actions": [{"type": "pointer", "id": "mouse", "actions": actions}]})
}

pub(super) fn keys(context: &str, characters: impl IntoIterator<Item = char>) -> Value {
    let strokes =
        characters.into_iter().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
    json!({"context": context, "actions": [{"type": "key", "id": "keyboard", "actions": strokes.collect::<Vec<_>>()}]})
}

/// WebDriver takes these private characters for keys, so a text with one of them cannot be typed.
pub(super) fn is_a_key(character: char) -> bool {
    character.is_control() || ('\u{e000}'..='\u{e05d}').contains(&character)
}

pub(super) fn character_of(key: Key) -> char {
    match key {
        Key::Backspace => '\u{e003}',
        Key::Tab => '\u{e004}',
        Key::Enter => '\u{e006}',
        Key::Escape => '\u{e00c}',
        Key::Space => ' ',
        Key::PageUp => '\u{e00e}',
        Key::PageDown => '\u{e00f}',
        Key::End => '\u{e010}',
        Key::Home => '\u{e011}',
        Key::ArrowLeft => '\u{e012}',
        Key::ArrowUp => '\u{e013}',
        Key::ArrowRight => '\u{e014}',
        Key::ArrowDown => '\u{e015}',
        Key::Delete => '\u{e017}',
        Key::Semicolon => ';',
    }
}
