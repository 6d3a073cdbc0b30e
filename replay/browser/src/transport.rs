//! Messages to and from one browser. A command is sent once and never again; when the browser dies, every call
//! fails at once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use chromiumoxide_types::{Command, Method, MethodId};
use futures_util::{SinkExt, StreamExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::sync::{mpsc, oneshot};
use tokio_tungstenite::tungstenite::Message;

use crate::BrowserError;

pub(crate) struct Event {
    pub session: Option<String>,
    pub method: String,
    pub params: Box<RawValue>,
}

/// A command for which there is no generated type, or none that fits.
#[derive(Serialize)]
#[serde(transparent)]
pub(crate) struct Untyped {
    #[serde(skip)]
    pub method: &'static str,
    pub params: serde_json::Value,
}

impl Method for Untyped {
    fn identifier(&self) -> MethodId {
        self.method.into()
    }
}

impl Command for Untyped {
    type Response = serde_json::Value;
}

type Answer = Result<Box<RawValue>, String>;

#[derive(Default)]
struct Shared {
    last_id: u64,
    closed: bool,
    waiting: HashMap<u64, oneshot::Sender<Answer>>,
    /// Who gets each session's events.
    routes: HashMap<String, mpsc::UnboundedSender<Event>>,
    /// All of these get the browser's own events.
    listeners: Vec<mpsc::UnboundedSender<Event>>,
}

#[derive(Clone)]
pub(crate) struct Connection {
    outgoing: mpsc::UnboundedSender<String>,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outgoing<'a, P> {
    id: u64,
    method: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a str>,
    params: &'a P,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming {
    id: Option<u64>,
    result: Option<Box<RawValue>>,
    /// An object with a message in one protocol, and a code beside `message` in the other.
    error: Option<serde_json::Value>,
    message: Option<String>,
    method: Option<String>,
    session_id: Option<String>,
    params: Option<Box<RawValue>>,
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

impl Shared {
    fn receive(&mut self, text: &str) {
        let Ok(message) = serde_json::from_str::<Incoming>(&wbc_compiler::json::without_lone_surrogates(text)) else {
            return;
        };
        if let Some(waiting) = message.id.and_then(|id| self.waiting.remove(&id)) {
            let refusal = || match message.error.unwrap_or_default() {
                serde_json::Value::String(code) => format!("{code}: {}", message.message.unwrap_or_default()),
                error => crate::protocol::text(&error["message"]),
            };
            let _ = waiting.send(message.result.ok_or_else(refusal));
        } else if let Some((method, params)) = message.method.zip(message.params) {
            let event = |session| Event { session, method: method.clone(), params: params.clone() };
            match message.session_id {
                Some(session) => drop(self.routes.get(&session).map(|route| route.send(event(Some(session))))),
                None => self.listeners.retain(|listener| listener.send(event(None)).is_ok()),
            }
        }
    }

    fn close(&mut self) {
        *self = Self { closed: true, ..Self::default() };
    }
}

impl Connection {
    fn new() -> (Self, mpsc::UnboundedReceiver<String>) {
        let (outgoing, queue) = mpsc::unbounded_channel();
        (Self { outgoing, shared: Arc::default() }, queue)
    }

    /// Messages end with a zero byte.
    #[cfg(unix)]
    pub fn over_pipes(
        from_browser: tokio::net::unix::pipe::Receiver,
        mut to_browser: tokio::net::unix::pipe::Sender,
    ) -> Self {
        use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

        let (connection, mut queue) = Self::new();
        let shared = connection.shared.clone();
        tokio::spawn(async move {
            let mut batch = Vec::new();
            while queue.recv_many(&mut batch, 64).await > 0 {
                let bytes: String = batch.drain(..).map(|message| message + "\0").collect();
                if to_browser.write_all(bytes.as_bytes()).await.is_err() {
                    break;
                }
            }
        });
        tokio::spawn(async move {
            let mut messages = BufReader::with_capacity(1 << 16, from_browser).split(0);
            while let Ok(Some(message)) = messages.next_segment().await {
                lock(&shared).receive(&String::from_utf8_lossy(&message));
            }
            lock(&shared).close();
        });
        connection
    }

    pub async fn over_websocket(address: &str) -> Result<Self, BrowserError> {
        // Without TCP_NODELAY, each click waits for a delayed acknowledgement.
        let connected = tokio_tungstenite::connect_async_with_config(address, None, true).await;
        let (mut sink, mut stream) = connected.map_err(|error| BrowserError::Attach(error.to_string()))?.0.split();
        let (connection, mut queue) = Self::new();
        let shared = connection.shared.clone();
        tokio::spawn(async move {
            while let Some(message) = queue.recv().await {
                if sink.send(Message::text(message)).await.is_err() {
                    break;
                }
            }
        });
        tokio::spawn(async move {
            while let Some(Ok(message)) = stream.next().await {
                lock(&shared).receive(message.to_text().unwrap_or_default());
            }
            lock(&shared).close();
        });
        Ok(connection)
    }

    /// Queues the command at once, whether or not its answer is awaited. Commands arrive in the order they are queued.
    pub fn send<C: Command>(
        &self,
        session: Option<&str>,
        command: &C,
    ) -> impl Future<Output = Result<C::Response, BrowserError>> + use<C> {
        self.send_reading(session, command)
    }

    /// The same, for an answer of which only a part is needed: the rest may have values newer than the generated types.
    pub fn send_reading<R: DeserializeOwned, C: Command>(
        &self,
        session: Option<&str>,
        command: &C,
    ) -> impl Future<Output = Result<R, BrowserError>> + use<R, C> {
        let (method, (answer, answered)) = (command.identifier(), oneshot::channel());
        let mut shared = lock(&self.shared);
        if !shared.closed {
            shared.last_id += 1;

            let id = shared.last_id;
            shared.waiting.insert(id, answer);
            let message = Outgoing { id, method: &method, session_id: session, params: command };
            let _ = self.outgoing.send(serde_json::to_string(&message).expect("commands have only string keys"));
        }
        async move {
            let answer = answered.await.map_err(|_| BrowserError::Closed)?;
            let result = answer.map_err(|message| BrowserError::Refused { method: method.into_owned(), message })?;
            serde_json::from_str(result.get())
                .map_err(|error| BrowserError::Garbled(format!("{:?} error", error.classify())))
        }
    }

    pub fn close(&self) {
        lock(&self.shared).close();
    }

    pub fn is_closed(&self) -> bool {
        lock(&self.shared).closed
    }

    /// Queues a command whose answer does not matter.
    pub fn post<C: Command>(&self, session: Option<&str>, command: &C) {
        drop(self.send(session, command));
    }

    /// A channel that gets the browser's own events, and those of the sessions that are routed to it.
    pub fn listen(&self) -> (mpsc::WeakUnboundedSender<Event>, mpsc::UnboundedReceiver<Event>) {
        let (sender, receiver) = mpsc::unbounded_channel();
        let weak = sender.downgrade();
        let mut shared = lock(&self.shared);
        shared.listeners.retain(|listener| !listener.is_closed());
        if !shared.closed {
            shared.listeners.push(sender);
        }
        (weak, receiver)
    }

    pub fn route(&self, session: &str, to: &mpsc::WeakUnboundedSender<Event>) {
        let mut shared = lock(&self.shared);
        shared.routes.retain(|_, route| !route.is_closed());
        // A tab that has closed never answers its last calls.
        shared.waiting.retain(|_, answer| !answer.is_closed());
        shared.routes.extend(to.upgrade().map(|to| (session.to_owned(), to)));
    }
}
