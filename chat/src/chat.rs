//! The loop that reads messages, and what it keeps between them.

use std::cell::{Cell, RefCell};

use serde_json::Value;
use url::Url;
use wbc_engine::{Camera, Place, Session, Values};

use crate::capture::Video;
use crate::conversation::Conversation;
use crate::error::Result;
use crate::settings::{ALWAYS_API, ASKS_FIRST};
use crate::{ChatError, Home, Until};

pub enum Opening {
    New,
    Latest,
    Earlier(i64),
}

pub struct Chat<'a> {
    pub(crate) home: &'a Home<'a>,
    pub(crate) conversation: RefCell<Conversation>,
    /// The values of the workflows that have run here. They are never stored.
    pub(crate) hidden: RefCell<Values>,
    /// Once a turn has acted: the last such one's trace, if it succeeded. It is kept here whether or not traces are stored.
    pub(crate) latest_task: RefCell<Option<Option<Value>>>,
    /// For the tab that was in use when the current message came.
    pub(crate) camera: RefCell<Option<Camera>>,
    pub(crate) video: RefCell<Option<Video>>,
    /// The name of the workflow that is being taught.
    pub(crate) lesson: RefCell<Option<String>>,
    /// Commands that were typed during a run, and wait for its end.
    pub(crate) deferred: RefCell<std::collections::VecDeque<String>>,
    pub(crate) is_over: Cell<bool>,
}

impl<'a> Chat<'a> {
    pub fn open(home: &'a Home<'a>, opening: &Opening) -> Result<Self> {
        let conversation = match *opening {
            Opening::New => Conversation::default(),
            Opening::Earlier(id) => home.take_conversation(id)?,
            Opening::Latest => home.take_conversation(
                home.conversations()?.first().ok_or(ChatError::NotNow("there is no conversation to continue"))?.id,
            )?,
        };
        home.console.remember(conversation.user_texts().cloned().collect());
        let (hidden, latest_task, camera, video, lesson, deferred, is_over) = Default::default();
        Ok(Self {
            home,
            conversation: RefCell::new(conversation),
            hidden,
            latest_task,
            camera,
            video,
            lesson,
            deferred,
            is_over,
        })
    }

    /// At a terminal an error is shown and the conversation goes on. A script ends with its first.
    pub async fn run(&self, start: Option<Url>) -> Result<()> {
        let Home { engine, console, options, .. } = self.home;
        let mut session = engine.session(Place::FirstTab, options.profile.clone(), options.downloads.clone());
        if start.is_some() || console.is_interactive() {
            tokio::select! { shown = session.show(start) => shown?, () = console.interrupt() => return Ok(()) }
        }
        if !console.is_interactive() {
            return self.read_messages(&mut session).await;
        }
        let model = self.home.settings()?.provider().map_or_else(
            |error| format!("Note: {error}"),
            |provider| format!("The model is {}", provider.config.describe()),
        );
        console.note(&format!("{model}.\n/help lists the commands. Ctrl-C stops a run, and Ctrl-D ends the chat."));
        let (is_over, over) = tokio::sync::oneshot::channel::<()>();
        let talk = async {
            let _ends_jobs = is_over;
            self.read_messages(&mut session).await
        };
        let (talked, worked) = tokio::join!(talk, self.home.run_jobs(Until::Stopped, true, async { drop(over.await) }));
        if let Some(id) = self.conversation.borrow().id {
            console.note(&format!("To go on with this conversation: wbc chat --conversation {id}"));
        }
        talked.and(worked)
    }

    async fn read_messages(&self, session: &mut Session<'_>) -> Result<()> {
        let (console, mut ended) = (self.home.console, Ok(()));
        while ended.is_ok() && !self.is_over.get() {
            let deferred = self.deferred.borrow_mut().pop_front();
            let message = match deferred {
                Some(command) => Some(command),
                None => tokio::select! {
                    message = console.next_message(self.prompt()?) => message,
                    never = session.idle() => never,
                },
            };
            let Some(message) = message else { break };
            match self.take_message(session, message.trim()).await {
                Err(error) if console.is_interactive() => self.complain(&error),
                taken => ended = taken,
            }
        }
        // What was being recorded is kept.
        let video = self.stop_video().await;
        let lesson = if self.lesson.borrow().is_some() { self.end_lesson(session).await } else { Ok(()) };
        ended.and(video).and(lesson)
    }

    pub(crate) fn complain(&self, error: &ChatError) {
        self.home.console.note(&if matches!(error, ChatError::NotDone(..) | ChatError::Declined) {
            error.to_string()
        } else {
            format!("error: {error}")
        });
    }

    fn prompt(&self) -> Result<String> {
        let (conversation, settings) = (self.conversation.borrow(), self.home.settings()?);
        let badges = [
            (conversation.allows_api || settings.is_on(ALWAYS_API), " [api]"),
            (!settings.is_on(ASKS_FIRST), " [skipping permissions]"),
            (self.video.borrow().as_ref().is_some_and(|video| video.is_shown), " [recording]"),
            (self.lesson.borrow().is_some(), " [teaching]"),
        ];
        Ok(format!(
            "{}{}> ",
            conversation.mode,
            badges.iter().filter(|(is_on, _)| *is_on).map(|(_, badge)| *badge).collect::<String>()
        ))
    }

    /// Changes the conversation, and stores it.
    pub(crate) fn change(&self, change: impl FnOnce(&mut Conversation)) -> Result<()> {
        let mut conversation = self.conversation.borrow_mut();
        change(&mut conversation);
        self.home.save(&mut conversation)
    }

    /// Waits for a run, while the person may answer its questions and give some commands.
    pub(crate) async fn attend<T>(&self, run: impl Future<Output = T>) -> T {
        let Home { console, questions, .. } = self.home;
        let meanwhile = async {
            loop {
                let line = console.line().await;
                if crate::commands::is_command(&line) {
                    self.take_during_run(line.trim()).await.unwrap_or_else(|error| self.complain(&error));
                } else if !questions.answer(line.clone()) && !line.trim().is_empty() {
                    console.note("That was not sent, because a run is under way. Ctrl-C stops it.");
                }
            }
        };
        questions.is_during_run.set(true);
        let result = tokio::select! { result = run => result, never = meanwhile => never };
        questions.is_during_run.set(false);
        result
    }
}
