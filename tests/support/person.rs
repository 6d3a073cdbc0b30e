use std::net::TcpStream;

use serde_json::{Value, json};
use tungstenite::stream::MaybeTlsStream;
use tungstenite::{Message, WebSocket};

use super::Running;

/// Works the first tab of a running browser with the mouse and keys, as a person would.
pub struct Person {
    socket: WebSocket<MaybeTlsStream<TcpStream>>,
    session: Value,
    last_id: u64,
}

impl Person {
    pub const ALT: u8 = 1;
    pub const SHIFT: u8 = 8;

    pub fn at(browser: &Running) -> Self {
        let mut person =
            Self { socket: tungstenite::connect(&browser.websocket).unwrap().0, session: Value::Null, last_id: 0 };
        let targets = person.call("Target.getTargets", json!({"filter": [{"type": "page"}]}));
        let attach = json!({"targetId": targets["targetInfos"][0]["targetId"], "flatten": true});
        person.session = person.call("Target.attachToTarget", attach)["sessionId"].take();
        person
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut message = json!({"id": self.last_id, "method": method, "params": params});
        if !self.session.is_null() {
            message["sessionId"] = self.session.clone();
        }
        self.socket.send(Message::text(message.to_string())).unwrap();
        loop {
            let mut answer: Value = serde_json::from_str(self.socket.read().unwrap().to_text().unwrap()).unwrap();
            if answer["id"] == self.last_id {
                return answer["result"].take();
            }
        }
    }

    /// Waits for the element, across page loads too, and gives its middle.
    pub fn find(&mut self, selector: &str) -> Value {
        let expression = format!(
            "new Promise((found) => setInterval(() => {{
                const box = document.querySelector({selector:?})?.getBoundingClientRect();
                if (box) found({{x: box.x + box.width / 2, y: box.y + box.height / 2}});
            }}, 50))"
        );
        let ask = json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
        let mut answers = (0..20).map(|_| self.call("Runtime.evaluate", ask.clone())["result"]["value"].take());
        answers.find(Value::is_object).unwrap_or_else(|| panic!("{selector} did not appear"))
    }

    pub fn click(&mut self, selector: &str, modifiers: u8) {
        let point = self.find(selector);
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "button": "left", "clickCount": 1, "modifiers": modifiers});
            self.call("Input.dispatchMouseEvent", super::with(event, point.clone()));
        }
    }

    pub fn type_into(&mut self, selector: &str, text: &str) {
        self.click(selector, 0);
        for key in text.chars() {
            self.call("Input.dispatchKeyEvent", json!({"type": "keyDown", "key": key, "text": key}));
            self.call("Input.dispatchKeyEvent", json!({"type": "keyUp", "key": key}));
        }
    }
}
