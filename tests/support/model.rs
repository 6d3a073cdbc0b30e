use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{Ran, Scene, WBC};

pub const PROVIDERS: [&str; 3] = ["openai", "anthropic", "gemini"];

#[derive(Clone)]
pub enum Say {
    Call(&'static str, Value),
    /// Arguments that are not JSON.
    Garbled(&'static str),
    Text(&'static str),
    /// With `Retry-After` in seconds.
    Status(u16, Option<u32>),
    /// The stream ends before its last events.
    Cut,
    Nothing,
}

/// One request, as the server got it.
#[derive(Clone)]
pub struct Asked {
    pub head: String,
    pub body: String,
    pub at: std::time::Instant,
}

impl Asked {
    /// Its texts, without JSON's escapes.
    pub fn text(&self) -> String {
        self.body.replace("\\\"", "\"").replace("\\n", "\n")
    }

    pub fn offers(&self, tool: &str) -> bool {
        self.body.contains(&format!("\"name\":\"{tool}\",\"description\""))
    }

    /// The ref of the last element with this name.
    pub fn ref_of(&self, name: &str) -> Option<Value> {
        let text = self.text();
        let line = text.lines().rfind(|line| line.contains(&format!("\"{name}\"")) && line.contains("[ref_"))?;
        Some(json!({"ref": line.rsplit('[').next()?.split(']').next()?}))
    }

    /// Only what the chat has added since the model's last answer.
    pub fn latest(&self) -> String {
        let body: Value = serde_json::from_str(&self.body).unwrap();
        body["messages"].as_array().unwrap().last().unwrap()["content"]
            .to_string()
            .replace("\\\"", "\"")
            .replace("\\n", "\n")
    }

    /// Clicks the first of these that the page has. Declines a pick, and gives up otherwise.
    pub fn click_one_of(&self, names: &[&str]) -> Say {
        match names.iter().find_map(|name| self.ref_of(name)) {
            _ if self.offers("decline") => Say::Call("decline", json!({})),
            Some(element) => Say::Call("click", element),
            None => Say::Call("give_up", json!({"reason": "not there"})),
        }
    }
}

/// A model server on loopback that answers from a script, in one provider's wire format.
pub struct Model {
    provider: &'static str,
    address: String,
    asked: Arc<Mutex<Vec<Asked>>>,
}

impl Model {
    pub fn start(provider: &'static str, mut script: impl FnMut(&Asked) -> Say + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let model =
            Self { provider, address: format!("http://{}", listener.local_addr().unwrap()), asked: Arc::default() };
        let log = model.asked.clone();
        std::thread::spawn(move || {
            let mut held = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let mut reader = BufReader::new(&stream);
                let head: String = (&mut reader)
                    .lines()
                    .map(Result::unwrap)
                    .take_while(|line| !line.is_empty())
                    .map(|line| line.to_lowercase() + "\n")
                    .collect();
                let length =
                    head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).unwrap_or(0);
                let asked = Asked {
                    head,
                    body: std::io::read_to_string(reader.take(length)).unwrap(),
                    at: std::time::Instant::now(),
                };
                log.lock().unwrap().push(asked.clone());
                match script(&asked) {
                    Say::Nothing => held.push(stream),
                    say => drop(stream.write_all(response(provider, &say).as_bytes())),
                }
            }
        });
        model
    }

    /// Gives these answers in turn. An argument `@Name` becomes the ref of the element with that name.
    pub fn saying(provider: &'static str, answers: Vec<Say>) -> Self {
        let mut answers = answers.into_iter();
        Self::start(provider, move |asked| {
            let mut say = answers.next().unwrap_or(Say::Status(400, None));
            if let Say::Call(_, Value::Object(arguments)) = &mut say {
                for argument in arguments.values_mut() {
                    let element = argument.as_str().and_then(|text| asked.ref_of(text.strip_prefix('@')?));
                    element.into_iter().for_each(|element| *argument = element["ref"].clone());
                }
            }
            say
        })
    }

    pub fn address(&self) -> &str {
        &self.address
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }

    pub fn wbc(&self, scene: &Scene, args: &[&str]) -> Ran {
        scene.command(WBC).args(args).envs(self.environment()).output().unwrap().into()
    }

    pub fn environment(&self) -> [(&str, &str); 5] {
        [
            ("WBC_MODEL", "scripted"),
            ("WBC_PROVIDER", self.provider),
            ("WBC_BASE_URL", &self.address),
            ("WBC_API_KEY", "test-key"),
            ("NO_PROXY", "127.0.0.1"),
        ]
    }
}

fn response(provider: &str, say: &Say) -> String {
    if let Say::Status(status, after) = say {
        let body = json!({"type": "error", "error": {"type": "api_error", "message": "Out of order"}});
        let after = after.map(|seconds| format!("retry-after: {seconds}\r\n")).unwrap_or_default();
        return format!(
            "HTTP/1.1 {status} No\r\nconnection: close\r\ncontent-type: application/json\r\n{after}\r\n{body}"
        );
    }
    let (name, args, text) = match say {
        Say::Call(name, args) => (*name, args.to_string(), ""),
        Say::Garbled(name) => (*name, "{\"ref\": ".to_owned(), ""),
        Say::Text(text) => ("", String::new(), *text),
        _ => ("", String::new(), "I will"),
    };
    let halves = <[&str; 2]>::from(args.split_at(args.len() / 2));
    let data = |event: Value| format!("data: {event}\n\n");
    let (mut events, ending): (Vec<String>, String) = match provider {
        "openai" => {
            let delta = |delta: Value| data(json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]}));
            let part = |function: Value| delta(json!({"tool_calls": [{"index": 0, "function": function}]}));
            let opening =
                json!({"index": 0, "id": "call_1", "type": "function", "function": {"name": name, "arguments": ""}});
            let events = match name {
                "" => vec![delta(json!({"content": text}))],
                _ => vec![
                    delta(json!({"tool_calls": [opening]})),
                    part(json!({"arguments": halves[0]})),
                    part(json!({"arguments": halves[1]})),
                ],
            };
            let usage =
                json!({"choices": [], "usage": {"prompt_tokens": 900, "completion_tokens": 100, "total_tokens": 1000}});
            (
                events,
                data(json!({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}))
                    + &data(usage)
                    + "data: [DONE]\n\n",
            )
        }
        "anthropic" => {
            let event = |event: Value| format!("event: {}\n{}", event["type"].as_str().unwrap(), data(event.clone()));
            let delta = |delta: Value| event(json!({"type": "content_block_delta", "index": 0, "delta": delta}));
            let block = if name.is_empty() {
                json!({"type": "text", "text": ""})
            } else {
                json!({"type": "tool_use", "id": "toolu_1", "name": name, "input": {}})
            };
            let mut events = vec![
                event(
                    json!({"type": "message_start", "message": {"id": "msg_1", "usage": {"input_tokens": 900, "output_tokens": 1}}}),
                ),
                event(json!({"type": "content_block_start", "index": 0, "content_block": block})),
            ];
            match name {
                "" => events.push(delta(json!({"type": "text_delta", "text": text}))),
                _ => events.extend(halves.map(|half| delta(json!({"type": "input_json_delta", "partial_json": half})))),
            }
            let stop =
                json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 100}});
            (
                events,
                [json!({"type": "content_block_stop", "index": 0}), stop, json!({"type": "message_stop"})]
                    .map(event)
                    .concat(),
            )
        }
        _ => {
            let call = json!({"functionCall": {"name": name, "args": serde_json::from_str(&args).unwrap_or(json!({"ref": []}))}});
            let content = |part: Value| json!({"role": "model", "parts": [part]});
            let usage = json!({"promptTokenCount": 900, "candidatesTokenCount": 100, "totalTokenCount": 1000});
            let last = json!({"candidates": [{"content": content(json!({"text": ""})), "finishReason": "STOP"}], "usageMetadata": usage});
            (
                vec![data(
                    json!({"candidates": [{"content": content(if name.is_empty() { json!({"text": text}) } else { call })}]}),
                )],
                data(last),
            )
        }
    };
    events.extend((!matches!(say, Say::Cut)).then_some(ending));
    format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: text/event-stream\r\n\r\n{}", events.concat())
}
