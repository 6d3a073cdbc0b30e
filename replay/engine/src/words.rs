//! Wording that every client needs.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use wbc_compiler::workflow::Parameter;

const MOST_FIELDS_SHOWN: usize = 12;

pub fn local_time(unix_ms: u64) -> String {
    let moment = Timestamp::from_millisecond(unix_ms.try_into().unwrap_or_default()).unwrap_or_default();
    moment.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

/// `3 steps`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn is_yes(answer: &str) -> bool {
    ["y", "yes"].contains(&&*answer.trim().to_lowercase())
}

pub fn prompt_for(parameter: &Parameter) -> String {
    format!("{} ({}): ", parameter.label.trim_end_matches(':'), parameter.id)
}

/// For a [`Question::Submit`](crate::Question::Submit).
pub fn before_submit(host: &str, step: &str, fields: &[String]) -> String {
    let entered: String = fields.iter().take(MOST_FIELDS_SHOWN).map(|field| format!("  done: {field}\n")).collect();
    format!("A form is about to go to {host}.\n{entered}  next: {step}\nSubmit it?")
}
