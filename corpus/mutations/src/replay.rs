//! Runs the real machine against the real driver, on a clock that jumps over waits. A stop then costs a few looks
//! instead of the whole timeout.

use std::time::Duration;

use url::Url;
use wbc_browser::Driver;
use wbc_machine::facts::{Load, Timing};
use wbc_machine::protocol::{Command, Event, Input};
use wbc_machine::{Consent, Machine, Outcome, Settings, Start};

use crate::Failure;
use crate::record::Recorded;

const TIMEOUT: Duration = Duration::from_secs(10);
/// Before the input a loaded page never changes. This is still short enough for the machine to look again between its
/// patience with a drifted match running out and the timeout.
const JUMP_BEFORE_INPUT: Duration = Duration::from_secs(5);
/// While the page loads or answers, the wait is real too.
const JUMP_WHILE_BUSY: Duration = Duration::from_millis(100);
/// Real time. The machine's own limits shrink with its clock, and a loaded computer would miss them.
const ANSWER_LIMIT: Duration = Duration::from_secs(30);

pub async fn replay(driver: &mut Driver, recorded: Recorded, address: Url) -> Result<Outcome, Failure> {
    let settings = Settings::new(Start::At(address), TIMEOUT, Consent::Workflow);
    let mut machine = Machine::new(recorded.workflow, recorded.values, settings);
    let (mut event, mut now) = (Event::Begin, Duration::ZERO);
    let (mut has_loaded, mut has_acted) = (false, false);
    loop {
        event = match machine.advance(event, now) {
            Command::Finish(outcome) => return Ok(outcome),
            Command::Look(query, Timing { wait, .. }) => {
                let is_still = has_loaded && !has_acted;
                if !wait.is_zero() {
                    now += if is_still { JUMP_BEFORE_INPUT } else { JUMP_WHILE_BUSY };
                }
                let wait = if is_still { Duration::ZERO } else { wait };
                let report = driver.look(&query, Timing { wait, limit: ANSWER_LIMIT }).await?;
                has_loaded = report.page.as_ref().is_some_and(|page| page.load == Load::Complete);
                Event::Looked(Box::new(report))
            }
            Command::Aim(input, _) => Event::Aimed(driver.aim(&input, ANSWER_LIMIT).await?),
            Command::Dispatch(input, then, _) => {
                has_acted |= !matches!(input, Input::Open(_));
                Event::Dispatched(driver.dispatch(&input, &then, ANSWER_LIMIT).await?)
            }
            Command::Journal(_) => Event::Done,
            Command::Ask(_)
            | Command::Consult(_)
            | Command::Permit(_)
            | Command::AnswerDialog { .. }
            | Command::SwitchTab(_) => {
                return Err("these pages have no gate, dialog or second tab".into());
            }
        };
    }
}
