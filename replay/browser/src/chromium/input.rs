//! Aiming at an element and sending it trusted input.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::dom;
use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchDragEventParams, DispatchDragEventType, DispatchMouseEventParams, DispatchMouseEventType as Mouse,
    InsertTextParams, MouseButton, SetInterceptDragsParams,
};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{CallArgument, ExecutionContextId};
use chromiumoxide_types::{Command, Method, MethodId};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::Instant;
use wbc_compiler::workflow::Key;
use wbc_machine::facts::{Handle, Page, Query};
use wbc_machine::protocol::{Delivery, Gesture, Input, Obstacle, Receipt};

use super::driver::{Driver, Evaluated, Waited, World, argument, unless_refused};
use super::keys;
use crate::BrowserError;

/// Libraries start a drag only after some movement, and follow it move by move.
const DRAG_MOVES: u32 = 6;
const FRESH_AIM: Duration = Duration::from_millis(5);
const PROMPT_REPORT: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Spot {
    obstacle: Option<Obstacle>,
    x: f64,
    y: f64,
    /// The field takes no typed text.
    sets_value: bool,
    is_empty: bool,
}

pub(super) struct Aimed {
    /// The element's document, then those around it. Each has an armed guard.
    pub worlds: Vec<World>,
    /// In the coordinates of the element's own process.
    spot: Spot,
    drop_spot: Option<Spot>,
    /// For a click that the last report was sure enough to aim ahead: its element, and when that was.
    pub ahead: Option<(Handle, Instant)>,
}

#[derive(Deserialize)]
struct Released {
    reached: String,
    page: Option<Page>,
    #[serde(rename = "aimedAhead")]
    aimed_ahead: Option<Spot>,
    #[serde(flatten)]
    receipt: Receipt,
}

/// The generated command leaves out an empty list of items, which the browser requires.
#[derive(Serialize)]
struct DragEvent {
    r#type: DispatchDragEventType,
    x: f64,
    y: f64,
    data: Value,
}

impl Method for DragEvent {
    fn identifier(&self) -> MethodId {
        DispatchDragEventParams::IDENTIFIER.into()
    }
}

impl Command for DragEvent {
    type Response = Value;
}

fn mouse(kind: Mouse, (x, y): (f64, f64), pressed: bool) -> DispatchMouseEventParams {
    let uses_button = pressed || kind != Mouse::MouseMoved;
    DispatchMouseEventParams {
        button: uses_button.then_some(MouseButton::Left),
        buttons: Some(i64::from(pressed)),
        click_count: (kind != Mouse::MouseMoved).then_some(1),
        ..DispatchMouseEventParams::new(kind, x, y)
    }
}

impl Driver {
    /// Checks and scrolls to the input's element, and arms the guard. The page gets no input.
    pub async fn aim(&mut self, input: &Input, limit: Duration) -> Result<Result<(), Obstacle>, BrowserError> {
        let deadline = Instant::now() + limit;
        if let (Some((handle, at)), Input::On(element, Gesture::Click)) =
            (self.aimed.as_mut().and_then(|aimed| aimed.ahead.take()), input)
            && handle == element.handle()
            && at.elapsed() < FRESH_AIM
        {
            return Ok(Ok(()));
        }
        self.aimed = None;
        let Input::On(element, gesture) = input else { return Ok(Ok(())) };
        let name = match gesture {
            Gesture::Click | Gesture::DoubleClick => "click",
            Gesture::Hover => "hover",
            Gesture::Fill { replace: true, .. } => "replace",
            Gesture::Fill { replace: false, .. } => "append",
            Gesture::Choose(_) => "choose",
            Gesture::Press(_) => "key",
            Gesture::Submit => "submit",
            Gesture::DragTo(_) => "drag",
            Gesture::Attach(_) | Gesture::Scroll(..) => "touch",
        };
        let mut drop_spot = None;
        if let Gesture::DragTo(to) = gesture {
            // Each aim may scroll, so the end is found again once the start is in view.
            self.aim_at(to.handle(), "drop", deadline).await?;
            self.aim_at(element.handle(), name, deadline).await?;
            drop_spot = Some(self.aim_at(to.handle(), "drop", deadline).await?.spot);
        }
        let aimed = Aimed { drop_spot, ..self.aim_at(element.handle(), name, deadline).await? };
        let obstacle = aimed.spot.obstacle.or(drop_spot.and_then(|spot| spot.obstacle));
        self.aimed = Some(aimed);
        Ok(obstacle.map_or(Ok(()), Err))
    }

    async fn aim_at(&mut self, handle: Handle, gesture: &str, deadline: Instant) -> Result<Aimed, BrowserError> {
        let gone = Spot { obstacle: Some(Obstacle::Gone), ..Spot::default() };
        let mut aimed = Aimed { worlds: Vec::new(), spot: gone, drop_spot: None, ahead: None };
        let Some(mut world) = self.worlds.iter().find(|world| world.document == handle.document).cloned() else {
            return Ok(aimed);
        };
        aimed.spot = self.ask(&world, "aim", &[json!(handle), json!(gesture)], deadline).await?.unwrap_or(gone);
        aimed.worlds.push(world.clone());
        let mut point = aimed.spot;
        while let Some(parent) =
            self.parents.get(&world.frame).filter(|_| aimed.spot.obstacle.is_none() && gesture != "touch")
        {
            let Some(outer) = self.worlds.iter().find(|outer| outer.frame == *parent).cloned() else {
                return Ok(Aimed { spot: gone, ..aimed });
            };
            point = unless_refused(self.aim_through(&world.frame, &outer, point).await)?.unwrap_or(gone);
            aimed.spot.obstacle = point.obstacle;
            if outer.session == aimed.worlds[0].session {
                (aimed.spot.x, aimed.spot.y) = (point.x, point.y);
            }
            aimed.worlds.push(outer.clone());
            world = outer;
        }
        Ok(aimed)
    }

    /// Where a point of `frame` lies in the document around it, and whether it is on top there too.
    async fn aim_through(&mut self, frame: &str, outer: &World, point: Spot) -> Result<Spot, BrowserError> {
        let session = Some(outer.session.as_str());
        let owner =
            self.answer(self.connection.send(session, &dom::GetFrameOwnerParams::new(frame.to_owned()))).await?;
        let resolve = dom::ResolveNodeParams {
            backend_node_id: Some(owner.backend_node_id),
            execution_context_id: Some(ExecutionContextId::new(outer.context)),
            ..Default::default()
        };
        let object_id = self.answer(self.connection.send(session, &resolve)).await?.object.object_id;
        let arguments = vec![
            CallArgument { object_id, ..Default::default() },
            argument(&json!(point.x)),
            argument(&json!(point.y)),
        ];
        self.answer(self.call(outer, "aimThrough", arguments, true)).await?.value()
    }

    /// Sends the input once. An error leaves it unknown whether the page got it.
    pub async fn dispatch(&mut self, input: &Input, then: &Query, limit: Duration) -> Result<Delivery, BrowserError> {
        let deadline = Instant::now() + limit;
        let top = self.top_world().cloned();
        match input {
            Input::Open(url) => return self.open(url, deadline).await,
            Input::OpenInNewTab(url) => return self.open_in_new_tab(url, deadline).await,
            Input::Download(url) => return self.download(url).await,
            Input::Travel(distance) => return self.travel(*distance).await,
            Input::On(_, gesture) => return self.gesture(gesture, then, deadline).await,
            Input::Press(key) => self.send_all(&self.session()?, &keys::stroke(*key), deadline).await?,
            Input::Scroll(direction, amount) => match top {
                Some(top) => drop(
                    self.ask::<Value>(&top, "scroll", &[json!(direction), json!(amount), json!(false)], deadline)
                        .await?,
                ),
                None => return Ok(Delivery::NotSent(Obstacle::Gone)),
            },
        }
        Ok(Delivery::Sent(Receipt::default()))
    }

    /// Queues all of the commands before waiting for any: a move that is waited for costs a whole frame.
    async fn send_all<C: Command>(
        &mut self,
        session: &str,
        commands: &[C],
        deadline: Instant,
    ) -> Result<(), BrowserError> {
        let answers: Vec<_> = commands.iter().map(|command| self.connection.send(Some(session), command)).collect();
        let Some(last) = answers.into_iter().next_back() else { return Ok(()) };
        let session = session.to_owned();
        let tab_closed =
            move |driver: &Self| driver.tabs.iter().any(|tab| tab.closed && tab.session.as_ref() == Some(&session));
        match self.wait(last, deadline, tab_closed).await? {
            Waited::Got(Some(answer)) => unless_refused(answer).map(drop),
            _ => Ok(()),
        }
    }

    async fn gesture(&mut self, gesture: &Gesture, then: &Query, deadline: Instant) -> Result<Delivery, BrowserError> {
        self.take_events();
        let is_there = |aimed: &Aimed| {
            aimed.worlds.first().is_some_and(|own| self.worlds.iter().any(|world| world.document == own.document))
        };
        let Some(Aimed { worlds, spot, drop_spot, .. }) = self.aimed.take().filter(is_there) else {
            return Ok(Delivery::NotSent(Obstacle::Gone));
        };
        let (world, at) = (&worlds[0], (spot.x, spot.y));
        // Keys go to the tab, which knows the focused frame. The mouse goes straight to the element's process.
        let keyboard = self.session()?;
        let (mut guarded, mut released) = (true, None);
        match gesture {
            Gesture::Click | Gesture::DoubleClick => {
                let mut events = vec![mouse(Mouse::MouseMoved, at, false)];
                for count in 1..=if matches!(gesture, Gesture::Click) { 1 } else { 2 } {
                    let click = [mouse(Mouse::MousePressed, at, true), mouse(Mouse::MouseReleased, at, false)];
                    events.extend(click.map(|event| DispatchMouseEventParams { click_count: Some(count), ..event }));
                }
                self.send_all(&world.session, &events, deadline).await?;
            }
            Gesture::Hover => {
                self.send_all(&world.session, &[mouse(Mouse::MouseMoved, at, false)], deadline).await?;
                guarded = false;
            }
            Gesture::DragTo(_) => self.drag(world, at, drop_spot.map_or(at, |spot| (spot.x, spot.y)), deadline).await?,
            Gesture::Fill { text, .. } if spot.sets_value => {
                drop(self.ask::<Value>(world, "set", &[json!(text.expose_secret())], deadline).await?)
            }
            Gesture::Fill { text, replace, by_keys } => match text.expose_secret() {
                "" if *replace && !spot.is_empty => {
                    self.send_all(&keyboard, &keys::stroke(Key::Delete), deadline).await?
                }
                "" => guarded = false,
                text if *by_keys && !text.contains(char::is_control) => {
                    for character in text.chars() {
                        self.send_all(&keyboard, &keys::character(character), deadline).await?;
                    }
                }
                text if worlds.len() == 1 && !then.frames => {
                    released = self.insert_and_release(world, text, then, deadline).await?
                }
                text => self.send_all(&keyboard, &[InsertTextParams::new(text)], deadline).await?,
            },
            Gesture::Choose(index) => drop(self.ask::<Value>(world, "set", &[json!(index)], deadline).await?),
            Gesture::Press(key) => self.send_all(&keyboard, &keys::stroke(*key), deadline).await?,
            Gesture::Submit => self.send_all(&keyboard, &keys::stroke(Key::Enter), deadline).await?,
            Gesture::Attach(path) => {
                let object_id =
                    self.answer(self.call(world, "aimedElement", Vec::new(), false)).await?.object().map(Into::into);
                let attach = dom::SetFileInputFilesParams {
                    object_id,
                    ..dom::SetFileInputFilesParams::new(vec![path.expose_secret().to_owned()])
                };
                self.send_all(&world.session, &[attach], deadline).await?;
                guarded = false;
            }
            Gesture::Scroll(direction, amount) => {
                self.ask::<Value>(world, "scroll", &[json!(direction), json!(amount), json!(true)], deadline).await?;
                guarded = false;
            }
        }
        if released.is_none() {
            released = self.release_guards(&worlds, then, deadline).await?;
        }
        Ok(match released {
            Some(released) if guarded && released.reached == "missed" => Delivery::NotSent(Obstacle::Moving),
            Some(released) => {
                self.read_ahead = released.page.map(|page| world.claim(page));
                let sole =
                    self.read_ahead.as_ref().and_then(|page| Some((page.candidates.first()?.handle, Instant::now())));
                let spot = released.aimed_ahead.filter(|spot| spot.obstacle.is_none());
                self.aimed = spot.map(|spot| Aimed { worlds: vec![world.clone()], spot, drop_spot: None, ahead: sole });
                Delivery::Sent(released.receipt)
            }
            None => Delivery::Sent(Receipt::default()),
        })
    }

    /// Saves a round trip: the page reports as soon as the text has arrived. `None` if it has not done so.
    async fn insert_and_release(
        &mut self,
        world: &World,
        text: &str,
        then: &Query,
        deadline: Instant,
    ) -> Result<Option<Released>, BrowserError> {
        let inserted = self.connection.send(Some(&self.session()?), &InsertTextParams::new(text));
        let mut report =
            std::pin::pin!(self.call(world, "releaseOnInput", vec![argument(&world.own_part(then))], true));
        let is_gone = |driver: &Self| driver.worlds.iter().all(|other| other.document != world.document);
        if !matches!(self.wait(inserted, deadline, is_gone).await?, Waited::Got(Some(_))) {
            return Ok(None);
        }
        let mut waited = self.wait(&mut report, deadline.min(Instant::now() + PROMPT_REPORT), is_gone).await?;
        if matches!(waited, Waited::TimedOut) {
            // The browser is done with the text, so a page that still waits for it never got it.
            drop(self.call(world, "expectNoInput", Vec::new(), true));
            waited = self.wait(report, deadline, is_gone).await?;
        }
        match waited {
            Waited::Got(Some(answer)) => Ok(unless_refused(answer)?.map(Evaluated::value).transpose()?.flatten()),
            _ => Ok(None),
        }
    }

    /// What the element's own guard saw; `None` if its document is gone or busy, which proves nothing.
    async fn release_guards(
        &mut self,
        worlds: &[World],
        then: &Query,
        deadline: Instant,
    ) -> Result<Option<Released>, BrowserError> {
        worlds[1..].iter().for_each(|outer| drop(self.call(outer, "release", Vec::new(), true)));
        // The guard is asked before the browser is done with an input only if that has taken all the time there is.
        let in_time = Instant::now() < deadline && self.dialog.is_none();
        let query = (worlds.len() == 1 && !then.frames).then(|| worlds[0].own_part(then));
        if in_time { self.ask(&worlds[0], "release", &[json!(query)], deadline).await } else { Ok(None) }
    }

    /// Works both for pages that follow the mouse and for those that use the browser's own drag and drop.
    async fn drag(
        &mut self,
        world: &World,
        from: (f64, f64),
        to: (f64, f64),
        deadline: Instant,
    ) -> Result<(), BrowserError> {
        let session = world.session.as_str();
        self.dragged = None;
        self.connection.post(Some(session), &SetInterceptDragsParams::new(true));
        self.send_all(
            session,
            &[mouse(Mouse::MouseMoved, from, false), mouse(Mouse::MousePressed, from, true)],
            deadline,
        )
        .await?;
        for step in 1..=DRAG_MOVES + 1 {
            let share = (f64::from(step) / f64::from(DRAG_MOVES)).min(1.0);
            let at = (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share);
            if self.dragged.is_none() {
                self.send_all(session, &[mouse(Mouse::MouseMoved, at, true)], deadline).await?;
            }
        }
        if self.ask(world, "isDragging", &[], deadline).await? == Some(true) {
            self.until(deadline, |driver| driver.dragged.is_some()).await?;
        }
        if let Some(data) = self.dragged.take() {
            for r#type in
                [DispatchDragEventType::DragEnter, DispatchDragEventType::DragOver, DispatchDragEventType::Drop]
            {
                self.send_all(session, &[DragEvent { r#type, x: to.0, y: to.1, data: data.clone() }], deadline).await?;
            }
        }
        self.connection.post(Some(session), &SetInterceptDragsParams::new(false));
        self.send_all(session, &[mouse(Mouse::MouseReleased, to, false)], deadline).await
    }
}
