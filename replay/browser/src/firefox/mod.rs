//! Firefox over WebDriver BiDi. It has no sessions, so a tab's or a frame's own id serves as one.

mod calls;
mod cookies;
mod events;
mod input;
mod launch;

use std::cell::RefCell;
use std::rc::Rc;

use futures_util::TryFutureExt;
use serde_json::{Value, json};
use url::Url;
use wbc_compiler::Workflow;
use wbc_compiler::workflow::{Action, Key};

use self::events::Known;
pub(crate) use self::launch::launch;
use crate::protocol::{
    Answer, Fetched, Happening, Navigated, Passage, Pointer, Protocol, Setup, World, from_base64, maybe_text, text,
};
use crate::transport::{Connection, Event, Untyped};
use crate::{BrowserError, Cookie, Shot, script};

#[derive(Clone)]
pub(crate) struct Firefox {
    connection: Connection,
    known: Rc<RefCell<Known>>,
}

pub(crate) fn check(workflow: &Workflow) -> Result<(), BrowserError> {
    for step in &workflow.steps {
        let page = &step.scope.as_ref().unwrap_or(&workflow.start.scope).origin;
        let what = match step.action {
            Action::DragDrop { .. } => "drag and drop",
            Action::DownloadFile { .. } if step.destination().as_ref() != Some(page) => {
                "fetch a file from another site than the page's"
            }
            _ => continue,
        };
        return Err(BrowserError::NotInFirefox { step: step.id.clone(), what });
    }
    Ok(())
}

fn send(
    connection: &Connection,
    method: &'static str,
    params: Value,
) -> impl Future<Output = Result<Value, BrowserError>> + use<> {
    connection.send(None, &Untyped { method, params })
}

impl Firefox {
    pub fn new(connection: Connection) -> Self {
        Self { connection, known: Rc::default() }
    }

    fn ask<T>(&self, method: &'static str, params: Value, read: impl FnOnce(Value) -> T + 'static) -> Answer<T> {
        Box::pin(send(&self.connection, method, params).map_ok(read))
    }

    fn tell(&self, method: &'static str, params: Value) -> Answer<()> {
        self.ask(method, params, drop)
    }

    fn tree(&self, params: Value) -> Answer<Vec<Happening>> {
        let known = self.known.clone();
        self.ask("browsingContext.getTree", params, move |tree| {
            tree["contexts"]
                .as_array()
                .into_iter()
                .flatten()
                .flat_map(|tab| known.borrow_mut().take_tree(tab, None))
                .collect()
        })
    }
}

impl Protocol for Firefox {
    fn decode(&self, event: &Event) -> Vec<Happening> {
        self.known.borrow_mut().decode(&event.method, &serde_json::from_str(event.params.get()).unwrap_or_default())
    }

    fn watch_tabs(&self) -> Answer<Vec<Happening>> {
        self.tree(json!({}))
    }

    fn create_context(&self) -> Answer<String> {
        self.ask("browser.createUserContext", json!({}), |created| text(&created["userContext"]))
    }

    fn dispose_context(&self, context: &str) {
        drop(self.tell("browser.removeUserContext", json!({"userContext": context})));
    }

    fn create_tab(&self, context: Option<&str>, _: bool) -> Answer<String> {
        let create = json!({"type": "tab", "userContext": context.unwrap_or("default")});
        self.ask("browsingContext.create", create, |created| text(&created["context"]))
    }

    fn close_tab(&self, target: &str) {
        drop(self.tell("browsingContext.close", json!({"context": target})));
    }

    fn bring_to_front(&self, target: &str) -> Answer<()> {
        self.tell("browsingContext.activate", json!({"context": target}))
    }

    fn emulates_focus(&self) -> bool {
        false
    }

    fn attach(&self, target: &str) -> Answer<String> {
        self.known.borrow_mut().attached.entry(target.to_owned()).or_default();
        Box::pin(std::future::ready(Ok(target.to_owned())))
    }

    fn prepare_tab(&self, session: &str, setup: Setup) -> Answer<()> {
        let (frames, connection, tab) = (self.frames(session), self.connection.clone(), session.to_owned());
        Box::pin(async move {
            let frames: Vec<String> =
                std::iter::once(tab.clone()).chain(frames.await?.into_iter().map(|(frame, _)| frame)).collect();
            calls::prepare(&connection, &tab, &frames, setup).await
        })
    }

    fn frames(&self, session: &str) -> Answer<Vec<(String, String)>> {
        let pair = |happening| {
            if let Happening::FrameAttached { frame, parent } = happening { Some((frame, parent)) } else { None }
        };
        Box::pin(self.tree(json!({"root": session})).map_ok(move |tree| tree.into_iter().filter_map(pair).collect()))
    }

    fn call(&self, world: &World, name: &str, arguments: Vec<Value>) -> Answer<Value> {
        let called = calls::call(&self.connection, world, (name, true), None, arguments);
        Box::pin(async { script::report_in(&called.await?) })
    }

    fn call_on_frame(&self, frame: &str, outer: &World, name: &'static str, arguments: Vec<Value>) -> Answer<Value> {
        let locate = json!({"context": outer.frame, "locator": {"type": "context", "value": {"context": frame}}});
        let element =
            self.ask("browsingContext.locateNodes", locate, |found| json!({"sharedId": found["nodes"][0]["sharedId"]}));
        let (connection, outer) = (self.connection.clone(), outer.clone());
        Box::pin(async move {
            script::report_in(&calls::call(&connection, &outer, (name, true), Some(element.await?), arguments).await?)
        })
    }

    fn evaluate(&self, session: &str, code: &str) -> Answer<String> {
        self.ask(
            "script.evaluate",
            json!({"expression": code, "target": {"context": session}, "awaitPromise": true}),
            |answer| {
                let value = answer["result"].get("value").unwrap_or(&answer["result"]["type"]);
                maybe_text(&answer["exceptionDetails"]["text"])
                    .or(maybe_text(value))
                    .unwrap_or_else(|| value.to_string())
            },
        )
    }

    fn point(&self, session: &str, movements: &[Pointer]) -> Answer<()> {
        self.tell("input.performActions", input::mouse(session, movements))
    }

    fn press(&self, tab: &str, world: Option<&World>, key: Key) -> Answer<()> {
        self.tell(
            "input.performActions",
            input::keys(world.map_or(tab, |world| &world.frame), [input::character_of(key)]),
        )
    }

    fn type_character(&self, tab: &str, world: &World, character: char) -> Answer<()> {
        match input::is_a_key(character) {
            true => self.insert_text(tab, world, &character.to_string()),
            false => self.tell("input.performActions", input::keys(&world.frame, [character])),
        }
    }

    /// The protocol can only press keys, which is slow, so that is left for editors.
    fn insert_text(&self, _: &str, world: &World, text: &str) -> Answer<()> {
        let (inserted, this) = (self.call(world, "insert", vec![json!(text), json!(true)]), self.clone());
        let keys = (!text.contains(input::is_a_key)).then(|| input::keys(&world.frame, text.chars()));
        Box::pin(async move {
            match (inserted.await? == true, keys) {
                (false, Some(keys)) => this.tell("input.performActions", keys).await,
                _ => Ok(()),
            }
        })
    }

    fn inserts_at_once(&self) -> bool {
        false
    }

    fn attach_file(&self, world: &World, path: &str) -> Answer<()> {
        let (this, world, path) = (self.clone(), world.clone(), path.to_owned());
        Box::pin(async move {
            let input = calls::call(&this.connection, &world, ("aimedElement", false), None, Vec::new()).await?;
            this.tell(
                "input.setFiles",
                json!({"context": world.frame, "element": {"sharedId": input["sharedId"]}, "files": [path]}),
            )
            .await
        })
    }

    fn answer_dialog(&self, session: &str, accept: bool, text: Option<&str>) -> Answer<()> {
        let mut answer = json!({"context": session, "accept": accept});
        text.into_iter().for_each(|text| answer["userText"] = json!(text));
        self.tell("browsingContext.handleUserPrompt", answer)
    }

    fn navigate(&self, session: &str, url: &Url) -> Answer<Navigated> {
        let navigated = self
            .tell("browsingContext.navigate", json!({"context": session, "url": url.as_str(), "wait": "interactive"}));
        Box::pin(async {
            match navigated.await {
                // A download, and a page that moves on at once, abort it. The message may hold the address.
                Err(BrowserError::Refused { message, .. }) => {
                    let code = message
                        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                        .find(|word| word.contains("_ERROR_"));
                    Ok(Navigated {
                        error: code.filter(|code| !code.contains("ABORT")).map(str::to_owned),
                        brings_document: false,
                    })
                }
                other => other.map(|()| Navigated::default()),
            }
        })
    }

    fn travel(&self, session: &str, distance: i32) -> Answer<bool> {
        let went = self.tell("browsingContext.traverseHistory", json!({"context": session, "delta": distance}));
        Box::pin(async {
            match went.await {
                Err(BrowserError::Refused { message, .. }) => Ok(!message.starts_with("no such history entry")),
                other => other.map(|()| true),
            }
        })
    }

    fn fetch_file(&self, top: &World, url: &Url) -> Answer<Result<Fetched, String>> {
        let fetched = self.call(top, "fetchFile", vec![json!(url.as_str())]);
        Box::pin(async {
            let file = fetched.await?;
            let mut content = from_base64(file["data"].as_str().unwrap_or_default())?;
            let next_part = Box::new(move || Box::pin(std::future::ready(Ok(std::mem::take(&mut content)))) as _);
            let fetched = Fetched {
                content_type: maybe_text(&file["type"]),
                disposition: maybe_text(&file["disposition"]),
                next_part,
            };
            Ok(maybe_text(&file["error"]).map_or(Ok(fetched), Err))
        })
    }

    fn pause_requests(&self, session: &str, on: bool) -> Answer<()> {
        let (known, tab) = (self.known.clone(), session.to_owned());
        let current = known.borrow().attached.get(session).cloned().flatten();
        let note = move |answer: Value| drop(known.borrow_mut().attached.insert(tab, maybe_text(&answer["intercept"])));
        match (current, on) {
            (None, true) => {
                self.ask("network.addIntercept", json!({"phases": ["beforeRequestSent"], "contexts": [session]}), note)
            }
            (Some(intercept), false) => self.ask("network.removeIntercept", json!({"intercept": intercept}), note),
            _ => Box::pin(async { Ok(()) }),
        }
    }

    fn let_pass(&self, _: &str, request: &str, passage: Passage) {
        drop(match passage {
            Passage::Allow => self.tell("network.continueRequest", json!({"request": request})),
            Passage::Abort => self.tell("network.failRequest", json!({"request": request})),
            Passage::AnswerWithEmptyPage => {
                let (html, empty) = (
                    json!({"type": "string", "value": "text/html"}),
                    json!({"type": "string", "value": "<link rel=icon href=data:,>"}),
                );
                self.tell("network.provideResponse", json!({"request": request, "statusCode": 200, "headers": [{"name": "content-type", "value": html}], "body": empty}))
            }
        });
    }

    fn cookies(&self, _: Option<&str>, context: Option<&str>) -> Answer<Vec<Cookie>> {
        self.ask("storage.getCookies", json!({"partition": cookies::partition(context)}), |all| {
            all["cookies"].as_array().into_iter().flatten().map(cookies::read).collect()
        })
    }

    fn set_cookies(&self, _: &str, context: Option<&str>, all: &[Cookie]) -> Answer<()> {
        let set = |cookie| {
            self.tell(
                "storage.setCookie",
                json!({"cookie": cookies::written(cookie), "partition": cookies::partition(context)}),
            )
        };
        Box::pin(futures_util::future::try_join_all(all.iter().map(set)).map_ok(drop))
    }

    fn picture(&self, session: &str, shot: Shot) -> Answer<Vec<u8>> {
        let origin = if shot == Shot::FullPage { "document" } else { "viewport" };
        let format = if shot == Shot::VideoFrame { "image/jpeg" } else { "image/png" };
        let picture = self.ask(
            "browsingContext.captureScreenshot",
            json!({"context": session, "origin": origin, "format": {"type": format}}),
            |picture| text(&picture["data"]),
        );
        Box::pin(async { from_base64(&picture.await?) })
    }
}
