//! Sending trusted input to the element that was aimed at.

use std::time::Duration;

use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;
use wbc_compiler::workflow::Key;
use wbc_machine::facts::{Handle, Page, Query};
use wbc_machine::protocol::{Delivery, Gesture, Input, Obstacle, Receipt};

use super::aim::{self, Aim, Aimed, Spot};
use super::{Driver, Waited, understood};
use crate::BrowserError;
use crate::protocol::{Answer, Point, Pointer, World, unless_refused};

/// Libraries start a drag only after some movement, and follow it move by move.
const DRAG_MOVES: u32 = 6;
const PROMPT_REPORT: Duration = Duration::from_millis(20);

#[derive(Deserialize)]
struct Released {
    reached: String,
    page: Option<Page>,
    #[serde(rename = "aimedAhead")]
    aimed_ahead: Option<Spot>,
    #[serde(flatten)]
    receipt: Receipt,
}

#[derive(Deserialize)]
struct Entered {
    spot: Spot,
    /// `None` if the page only aimed.
    released: Option<Released>,
}

impl Driver {
    /// Sends the input once. An error leaves it unknown whether the page got it.
    pub async fn dispatch(&mut self, input: &Input, then: &Query, limit: Duration) -> Result<Delivery, BrowserError> {
        let deadline = Instant::now() + limit;
        let top = self.top_world().cloned();
        match input {
            Input::Open(url) => return self.open(url, deadline).await,
            Input::OpenInNewTab(url) => return self.open_in_new_tab(url, deadline).await,
            Input::Download(url) => return self.download(url).await,
            Input::Travel(distance) => return self.travel(*distance).await,
            Input::On(_, gesture) => return self.send_as_aimed(gesture, then, deadline).await,
            Input::Press(key) => self.sent(self.protocol.press(&self.session()?, None, *key), deadline).await?,
            Input::Scroll(direction, amount) => {
                let Some(top) = top else { return Ok(Delivery::NotSent(Obstacle::Gone)) };
                self.ask::<Value>(&top, "scroll", vec![json!(direction), json!(amount), json!(false)], deadline)
                    .await?;
            }
        }
        Ok(Delivery::Sent(Receipt::default()))
    }

    /// Waits until the browser is done with an input, or its tab is gone.
    async fn sent(&mut self, input: Answer<()>, deadline: Instant) -> Result<(), BrowserError> {
        let tab = self.current;
        match self.wait(input, deadline, |driver| driver.tabs[tab].closed).await? {
            Waited::Got(Some(answer)) => unless_refused(answer).map(drop),
            _ => Ok(()),
        }
    }

    async fn send_as_aimed(
        &mut self,
        gesture: &Gesture,
        then: &Query,
        deadline: Instant,
    ) -> Result<Delivery, BrowserError> {
        self.take_events();
        self.met_obstacle = false;
        match std::mem::take(&mut self.aim) {
            Aim::WithEntry(field) => self.enter(field, gesture, then, deadline).await,
            Aim::Taken(aimed) if aimed.worlds.first().is_some_and(|own| self.has_world(own.document)) => {
                self.gesture(aimed, gesture, then, deadline).await
            }
            _ => Ok(Delivery::NotSent(Obstacle::Gone)),
        }
    }

    async fn enter(
        &mut self,
        field: Handle,
        gesture: &Gesture,
        then: &Query,
        deadline: Instant,
    ) -> Result<Delivery, BrowserError> {
        let entry = match gesture {
            Gesture::Fill { text, .. } => json!(text.expose_secret()),
            Gesture::Choose(index) => json!(index),
            _ => return Ok(Delivery::NotSent(Obstacle::Gone)),
        };
        let Some(world) =
            self.top_world().filter(|top| top.document == field.document && self.dialog.is_none()).cloned()
        else {
            return Ok(Delivery::NotSent(Obstacle::Gone));
        };
        let query = json!((!then.frames).then(|| world.own_part(then)));
        match self
            .ask(&world, "enter", vec![json!(field), json!(aim::name_of(gesture)), entry, query], deadline)
            .await?
        {
            Some(Entered { spot: Spot { obstacle: Some(obstacle), .. }, .. }) => {
                self.met_obstacle = true;
                Ok(Delivery::NotSent(obstacle))
            }
            Some(Entered { spot, released: None }) => {
                self.gesture(Aimed::at(spot, &world), gesture, then, deadline).await
            }
            entered => Ok(self.delivery(&world, entered.and_then(|entered| entered.released))),
        }
    }

    async fn gesture(
        &mut self,
        aimed: Aimed,
        gesture: &Gesture,
        then: &Query,
        deadline: Instant,
    ) -> Result<Delivery, BrowserError> {
        let Aimed { worlds, spot, drop_spot, .. } = aimed;
        let (world, at, tab, protocol) = (&worlds[0], (spot.x, spot.y), self.session()?, self.protocol.clone());
        let press = |key| protocol.press(&tab, Some(world), key);
        let (mut guarded, mut released) = (true, None);
        match gesture {
            Gesture::Click | Gesture::DoubleClick => {
                let counts = 1..=if matches!(gesture, Gesture::Click) { 1 } else { 2 };
                let clicks = counts.flat_map(|count| [Pointer::Press(at, count), Pointer::Release(at, count)]);
                let movements: Vec<Pointer> = std::iter::once(Pointer::Move(at)).chain(clicks).collect();
                self.sent(protocol.point(&world.session, &movements), deadline).await?;
            }
            Gesture::Hover => {
                self.sent(protocol.point(&world.session, &[Pointer::Move(at)]), deadline).await?;
                guarded = false;
            }
            Gesture::DragTo(_) => self.drag(world, at, drop_spot.map_or(at, |spot| (spot.x, spot.y)), deadline).await?,
            Gesture::Fill { text, .. } if spot.sets_value => {
                drop(self.ask::<Value>(world, "set", vec![json!(text.expose_secret())], deadline).await?)
            }
            Gesture::Fill { text, replace, by_keys } => match text.expose_secret() {
                "" if *replace && !spot.is_empty => self.sent(press(Key::Delete), deadline).await?,
                "" => guarded = false,
                text if *by_keys && !text.contains(char::is_control) => {
                    for character in text.chars() {
                        self.sent(protocol.type_character(&tab, world, character), deadline).await?;
                    }
                }
                text if worlds.len() == 1 && !then.frames && protocol.inserts_at_once() => {
                    released = self.insert_and_release(world, text, then, deadline).await?
                }
                text => self.sent(protocol.insert_text(&tab, world, text), deadline).await?,
            },
            Gesture::Choose(index) => drop(self.ask::<Value>(world, "set", vec![json!(index)], deadline).await?),
            Gesture::Press(key) => self.sent(press(*key), deadline).await?,
            Gesture::Submit => self.sent(press(Key::Enter), deadline).await?,
            Gesture::Attach(path) => {
                self.sent(protocol.attach_file(world, path.expose_secret()), deadline).await?;
                guarded = false;
            }
            Gesture::Scroll(direction, amount) => {
                self.ask::<Value>(world, "scroll", vec![json!(direction), json!(amount), json!(true)], deadline)
                    .await?;
                guarded = false;
            }
        }
        if released.is_none() {
            released = self.release_guards(&worlds, then, deadline).await?;
        }
        Ok(match released {
            Some(released) if guarded && released.reached == "missed" => Delivery::NotSent(Obstacle::Moving),
            released => self.delivery(world, released),
        })
    }

    /// Keeps what the page has read and aimed ahead.
    fn delivery(&mut self, world: &World, released: Option<Released>) -> Delivery {
        let Some(Released { page, aimed_ahead, receipt, .. }) = released else {
            return Delivery::Sent(Receipt::default());
        };
        self.read_ahead = page.map(|page| world.claim(page));
        let ahead = self.read_ahead.as_ref().and_then(|page| Some((page.candidates.first()?.handle, Instant::now())));
        if let Some(spot) = aimed_ahead.filter(|spot| spot.obstacle.is_none()) {
            self.aim = Aim::Taken(Aimed { ahead, ..Aimed::at(spot, world) });
        }
        Delivery::Sent(receipt)
    }

    /// Saves a round trip: the page reports as soon as the text has arrived. `None` if it has not done so.
    async fn insert_and_release(
        &mut self,
        world: &World,
        text: &str,
        then: &Query,
        deadline: Instant,
    ) -> Result<Option<Released>, BrowserError> {
        let inserted = self.protocol.insert_text(&self.session()?, world, text);
        let mut report = self.protocol.call(world, "releaseOnInput", vec![world.own_part(then)]);
        let is_gone = |driver: &Self| !driver.has_world(world.document);
        if !matches!(self.wait(inserted, deadline, is_gone).await?, Waited::Got(Some(_))) {
            return Ok(None);
        }
        let mut waited = self.wait(&mut report, deadline.min(Instant::now() + PROMPT_REPORT), is_gone).await?;
        if matches!(waited, Waited::TimedOut) {
            // The browser is done with the text, so a page that still waits for it never got it.
            self.tell(world, "expectNoInput");
            waited = self.wait(report, deadline, is_gone).await?;
        }
        match waited {
            Waited::Got(Some(answer)) => Ok(unless_refused(answer)?.map(understood).transpose()?.flatten()),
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
        worlds[1..].iter().for_each(|outer| self.tell(outer, "release"));
        // The guard is asked before the browser is done with an input only if that has taken all the time there is.
        let in_time = Instant::now() < deadline && self.dialog.is_none();
        let query = (worlds.len() == 1 && !then.frames).then(|| worlds[0].own_part(then));
        if in_time { self.ask(&worlds[0], "release", vec![json!(query)], deadline).await } else { Ok(None) }
    }

    /// Works both for pages that follow the mouse and for those that use the browser's own drag and drop.
    async fn drag(&mut self, world: &World, from: Point, to: Point, deadline: Instant) -> Result<(), BrowserError> {
        let (session, protocol) = (world.session.as_str(), self.protocol.clone());
        self.dragged = None;
        protocol.intercept_drags(session, true);
        self.sent(protocol.point(session, &[Pointer::Move(from), Pointer::Press(from, 1)]), deadline).await?;
        for step in 1..=DRAG_MOVES + 1 {
            let share = (f64::from(step) / f64::from(DRAG_MOVES)).min(1.0);
            let at = (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share);
            if self.dragged.is_none() {
                self.sent(protocol.point(session, &[Pointer::Drag(at)]), deadline).await?;
            }
        }
        if self.ask(world, "isDragging", Vec::new(), deadline).await? == Some(true) {
            self.until(deadline, |driver| driver.dragged.is_some()).await?;
        }
        if let Some(data) = self.dragged.take() {
            self.sent(protocol.drop_at(session, data, to), deadline).await?;
        }
        protocol.intercept_drags(session, false);
        self.sent(protocol.point(session, &[Pointer::Release(to, 1)]), deadline).await
    }
}
