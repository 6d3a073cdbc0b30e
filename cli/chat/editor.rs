//! The line editor, on a thread of its own, since it blocks.

use std::sync::mpsc;

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::{Behavior, CompletionType, Config, Context, ExternalPrinter, Helper};
use tokio::sync::oneshot;

struct Commands;

impl Completer for Commands {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(wbc_chat::completions(&line[..cursor]))
    }
}

impl Helper for Commands {}
impl rustyline::highlight::Highlighter for Commands {}
impl rustyline::validate::Validator for Commands {}
impl rustyline::hint::Hinter for Commands {
    type Hint = String;
}

enum Order {
    Remember(Vec<String>),
    Read(String, oneshot::Sender<Option<String>>),
}

pub struct Editor {
    orders: mpsc::Sender<Order>,
    /// Writes above a line that is being edited. A terminal that can only print has none.
    pub printer: Option<Box<dyn ExternalPrinter>>,
}

impl Editor {
    /// Its history stays in memory: a line may hold a key.
    pub fn start() -> rustyline::Result<Self> {
        let config =
            Config::builder().auto_add_history(true).max_history_size(1000)?.completion_type(CompletionType::List);
        let config = config.behavior(Behavior::PreferTerm).build();
        let mut editor = rustyline::Editor::with_history(config.clone(), MemHistory::with_config(&config))?;
        editor.set_helper(Some(Commands));
        let printer = editor.create_external_printer().ok().map(|printer| Box::new(printer) as _);
        let (orders, queue) = mpsc::channel();
        std::thread::spawn(move || {
            for order in queue {
                match order {
                    Order::Remember(lines) => lines.into_iter().for_each(|line| drop(editor.add_history_entry(line))),
                    Order::Read(prompt, answer) => drop(answer.send(match editor.readline(&prompt) {
                        // Ctrl-C only empties the line.
                        Err(ReadlineError::Interrupted) => Some(String::new()),
                        read => read.ok(),
                    })),
                }
            }
        });
        Ok(Self { orders, printer })
    }

    pub fn remember(&self, lines: Vec<String>) {
        let _ = self.orders.send(Order::Remember(lines));
    }

    /// `None` at the end of input.
    pub fn read(&self, prompt: String) -> impl Future<Output = Option<String>> + use<> {
        let (answer, answered) = oneshot::channel();
        let _ = self.orders.send(Order::Read(prompt, answer));
        async { answered.await.ok().flatten() }
    }
}
