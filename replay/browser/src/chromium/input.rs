//! Key presses and mouse events as the protocol wants them.

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchKeyEventParams, DispatchKeyEventType, DispatchMouseEventParams, DispatchMouseEventType as Mouse,
    MouseButton,
};
use wbc_compiler::workflow::Key;

use crate::protocol::Pointer;

pub(super) fn mouse(movement: Pointer) -> DispatchMouseEventParams {
    let (kind, (x, y), is_held, click_count) = match movement {
        Pointer::Move(at) => (Mouse::MouseMoved, at, false, None),
        Pointer::Drag(at) => (Mouse::MouseMoved, at, true, None),
        Pointer::Press(at, count) => (Mouse::MousePressed, at, true, Some(count)),
        Pointer::Release(at, count) => (Mouse::MouseReleased, at, false, Some(count)),
    };
    DispatchMouseEventParams {
        button: (is_held || click_count.is_some()).then_some(MouseButton::Left),
        buttons: Some(i64::from(is_held)),
        click_count,
        ..DispatchMouseEventParams::new(kind, x, y)
    }
}

/// The events for going down and coming up.
pub(super) fn stroke(key: Key) -> [DispatchKeyEventParams; 2] {
    let (virtual_code, text) = match key {
        Key::Backspace => (8, None),
        Key::Tab => (9, None),
        Key::Enter => (13, Some("\r")),
        Key::Escape => (27, None),
        Key::Space => (32, Some(" ")),
        Key::PageUp => (33, None),
        Key::PageDown => (34, None),
        Key::End => (35, None),
        Key::Home => (36, None),
        Key::ArrowLeft => (37, None),
        Key::ArrowUp => (38, None),
        Key::ArrowRight => (39, None),
        Key::ArrowDown => (40, None),
        Key::Delete => (46, None),
        Key::Semicolon => (186, None),
    };
    // The variants are named after the physical keys' codes.
    let code = format!("{key:?}");
    let name = match key {
        Key::Space => " ",
        Key::Semicolon => ";",
        _ => &code,
    };
    let down = if text.is_some() { DispatchKeyEventType::KeyDown } else { DispatchKeyEventType::RawKeyDown };
    [(down, text), (DispatchKeyEventType::KeyUp, None)].map(|(kind, text)| DispatchKeyEventParams {
        key: Some(name.to_owned()),
        code: Some(code.clone()),
        windows_virtual_key_code: Some(virtual_code),
        text: text.map(str::to_owned),
        ..DispatchKeyEventParams::new(kind)
    })
}

pub(super) fn character(character: char) -> [DispatchKeyEventParams; 2] {
    let virtual_code = character.is_ascii_alphanumeric().then(|| i64::from(u32::from(character.to_ascii_uppercase())));
    [(DispatchKeyEventType::KeyDown, Some(character)), (DispatchKeyEventType::KeyUp, None)].map(|(kind, text)| {
        DispatchKeyEventParams {
            key: Some(character.into()),
            windows_virtual_key_code: virtual_code,
            text: text.map(String::from),
            ..DispatchKeyEventParams::new(kind)
        }
    })
}
