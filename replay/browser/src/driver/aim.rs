//! Checking an element and arming the guard. The page gets no input.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;
use wbc_machine::facts::Handle;
use wbc_machine::protocol::{Gesture, Input, Obstacle};

use super::{Driver, understood};
use crate::BrowserError;
use crate::protocol::{World, unless_refused};

const FRESH_AIM: Duration = Duration::from_millis(5);

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Spot {
    pub obstacle: Option<Obstacle>,
    pub x: f64,
    pub y: f64,
    /// The field takes no typed text.
    pub sets_value: bool,
    pub is_empty: bool,
}

#[derive(Default)]
pub(super) enum Aim {
    #[default]
    None,
    /// The page will aim at this field and enter its value in one task, so that nothing can come between.
    WithEntry(Handle),
    Taken(Aimed),
}

pub(super) struct Aimed {
    /// The element's document, then those around it. Each has an armed guard.
    pub worlds: Vec<World>,
    /// In the coordinates of the element's own process.
    pub spot: Spot,
    pub drop_spot: Option<Spot>,
    /// For a click that the last report was sure enough to aim ahead: its element, and when that was.
    pub ahead: Option<(Handle, Instant)>,
}

impl Aimed {
    pub fn at(spot: Spot, world: &World) -> Self {
        Self { worlds: vec![world.clone()], spot, drop_spot: None, ahead: None }
    }
}

impl Aim {
    /// A look in the page disarms its guard.
    pub fn forget_ahead(&mut self) -> Option<(Handle, Instant)> {
        if let Self::Taken(aimed) = self { aimed.ahead.take() } else { None }
    }

    pub fn guarded_worlds(self) -> Vec<World> {
        if let Self::Taken(aimed) = self { aimed.worlds } else { Vec::new() }
    }
}

/// As the in-page script calls it.
pub(super) fn name_of(gesture: &Gesture) -> &'static str {
    match gesture {
        Gesture::Click | Gesture::DoubleClick => "click",
        Gesture::Hover => "hover",
        Gesture::Fill { replace: true, .. } => "replace",
        Gesture::Fill { replace: false, .. } => "append",
        Gesture::Choose(_) => "choose",
        Gesture::Press(_) => "key",
        Gesture::Submit => "submit",
        Gesture::DragTo(_) => "drag",
        Gesture::Attach(_) | Gesture::Scroll(..) => "touch",
    }
}

impl Driver {
    /// Checks and scrolls to the input's element, and arms the guard.
    pub async fn aim(&mut self, input: &Input, limit: Duration) -> Result<Result<(), Obstacle>, BrowserError> {
        let deadline = Instant::now() + limit;
        if let (Some((handle, at)), Input::On(element, Gesture::Click)) = (self.aim.forget_ahead(), input)
            && handle == element.handle()
            && at.elapsed() < FRESH_AIM
        {
            return Ok(Ok(()));
        }
        self.aim = Aim::None;
        let Input::On(element, gesture) = input else { return Ok(Ok(())) };
        let (element, name) = (element.handle(), name_of(gesture));
        let is_entry = matches!(gesture, Gesture::Fill { by_keys: false, .. } | Gesture::Choose(_));
        if is_entry && !self.met_obstacle && self.top_world().is_some_and(|top| top.document == element.document) {
            self.aim = Aim::WithEntry(element);
            return Ok(Ok(()));
        }
        let mut drop_spot = None;
        if let Gesture::DragTo(to) = gesture {
            // Each aim may scroll, so the end is found again once the start is in view.
            self.aim_at(to.handle(), "drop", deadline).await?;
            self.aim_at(element, name, deadline).await?;
            drop_spot = Some(self.aim_at(to.handle(), "drop", deadline).await?.spot);
        }
        let aimed = Aimed { drop_spot, ..self.aim_at(element, name, deadline).await? };
        let obstacle = aimed.spot.obstacle.or(drop_spot.and_then(|spot| spot.obstacle));
        self.aim = Aim::Taken(aimed);
        Ok(obstacle.map_or(Ok(()), Err))
    }

    async fn aim_at(&mut self, handle: Handle, gesture: &str, deadline: Instant) -> Result<Aimed, BrowserError> {
        let gone = Spot { obstacle: Some(Obstacle::Gone), ..Spot::default() };
        let Some(mut world) = self.worlds.iter().find(|world| world.document == handle.document).cloned() else {
            return Ok(Aimed { worlds: Vec::new(), spot: gone, drop_spot: None, ahead: None });
        };
        let mut point = self.ask(&world, "aim", vec![json!(handle), json!(gesture)], deadline).await?.unwrap_or(gone);
        let mut aimed = Aimed::at(point, &world);
        while let Some(parent) =
            self.parents.get(&world.frame).filter(|_| aimed.spot.obstacle.is_none() && gesture != "touch")
        {
            let Some(outer) = self.worlds.iter().find(|outer| outer.frame == *parent).cloned() else {
                return Ok(Aimed { spot: gone, ..aimed });
            };
            // Where the point lies in the document around the frame, and whether it is on top there too.
            let through = self.protocol.call_on_frame(
                &world.frame,
                &outer,
                "aimThrough",
                vec![json!(point.x), json!(point.y), json!(gesture)],
            );
            point = unless_refused(self.answer(through).await)?.map_or(Ok(gone), understood)?;
            aimed.spot.obstacle = point.obstacle;
            if outer.session == aimed.worlds[0].session {
                (aimed.spot.x, aimed.spot.y) = (point.x, point.y);
            }
            aimed.worlds.push(outer.clone());
            world = outer;
        }
        Ok(aimed)
    }
}
