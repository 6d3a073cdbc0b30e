//! When a job is due.

use std::str::FromStr;

use croner::Cron;
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp, ZonedDateTime, civil};
use serde::{Deserialize, Serialize};

use crate::ChatError;
use crate::error::Result;

const YEAR: SignedDuration = SignedDuration::from_hours(365 * 24);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Repeat {
    Never,
    Every { seconds: u64 },
    Cron { pattern: String },
}

impl Repeat {
    /// In Unix ms. Times that have gone by are not made up for.
    pub fn after(&self, due: u64, now: &ZonedDateTime) -> Option<u64> {
        match self {
            Self::Never => None,
            Self::Every { seconds } => {
                Some(due + (unix_ms(now).saturating_sub(due) / (seconds * 1000) + 1) * seconds * 1000)
            }
            Self::Cron { pattern } => {
                let whole_second = now.with().subsec_nanosecond(0).build().ok()?;
                Cron::from_str(pattern).ok()?.find_next_occurrence(&whole_second, false).ok().as_ref().map(unix_ms)
            }
        }
    }
}

fn unix_ms(moment: &ZonedDateTime) -> u64 {
    moment.timestamp().as_millisecond().try_into().unwrap_or_default()
}

/// From the flags `in`, `at`, `every` and `cron`: when it is first due, and how it repeats.
pub(crate) fn read(flags: &[(&str, &str)], now: &ZonedDateTime) -> Result<(u64, Repeat)> {
    let (mut first, mut repeat) = (None, Repeat::Never);
    for &(flag, text) in flags {
        let invalid = |wanted| ChatError::invalid(&format!("--{flag}"), wanted);
        match flag {
            "in" => {
                first = Some(
                    unix_ms(now)
                        + 1000
                            * seconds(text)
                                .ok_or_else(|| invalid("a time with its unit, such as 90s, 2h or 3d, up to a year"))?,
                )
            }
            "at" => {
                first = Some(unix_ms(
                    &moment(text, now).ok_or_else(|| invalid("a time to come, such as 14:30 or 2030-01-31T09:00"))?,
                ))
            }
            "every" => {
                let seconds = seconds(text).filter(|seconds| *seconds >= 60);
                repeat = Repeat::Every {
                    seconds: seconds
                        .ok_or_else(|| invalid("a time with its unit, such as 15m or 1d, from a minute to a year"))?,
                }
            }
            _ => {
                repeat = Repeat::Cron { pattern: text.to_owned() };
                repeat.after(0, now).filter(|_| text.split_whitespace().count() <= 5).ok_or_else(|| {
                    invalid("five fields in quotes that name a time which comes, such as \"0 9 * * 1-5\"")
                })?;
            }
        }
    }
    Ok((first.or(repeat.after(unix_ms(now), now)).unwrap_or(unix_ms(now)), repeat))
}

fn seconds(text: &str) -> Option<u64> {
    let span: Span = if text == "0" { Span::new() } else { text.to_lowercase().parse().ok()? };
    span.to_duration(SpanRelativeTo::days_are_24_hours())
        .ok()
        .filter(|duration| *duration <= YEAR)?
        .as_secs()
        .try_into()
        .ok()
}

/// A time alone is its next occurrence.
fn moment(text: &str, now: &ZonedDateTime) -> Option<ZonedDateTime> {
    let (text, zone) = (text.to_uppercase(), now.time_zone().clone());
    let moment = match (text.parse::<Timestamp>(), text.parse::<civil::DateTime>()) {
        (Ok(timestamp), _) => timestamp.to_zoned_datetime(zone),
        (_, Ok(local)) => local.to_zoned_datetime(zone).ok()?,
        _ => {
            let time = ["%H:%M", "%H:%M:%S", "%I:%M%p", "%I%p"]
                .iter()
                .find_map(|form| civil::Time::strptime(form, text.replace(' ', "")).ok())?;
            let day = if time > now.time() { now.date() } else { now.date().tomorrow().ok()? };
            day.to_datetime(time).to_zoned_datetime(zone).ok()?
        }
    };
    (moment > *now).then_some(moment)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In minutes from a Friday at noon.
    fn first(flag: &str, text: &str) -> Option<u64> {
        let now: ZonedDateTime = "2030-02-01T12:00+01:00[+01:00]".parse().unwrap();
        read(&[(flag, text)], &now).ok().map(|(due, _)| (due - unix_ms(&now)) / 60_000)
    }

    #[test]
    fn times_are_read_as_people_write_them() {
        assert_eq!(
            ["0", "2h", "1 hour 30 minutes", "1d", "10", "-5m", "400d"].map(|text| first("in", text)),
            [Some(0), Some(120), Some(90), Some(1440), None, None, None]
        );
        let times =
            ["14:30", "9:00", "2:30 pm", "2030-02-01 12:05", "2030-02-01T12:00Z", "2029-01-01T00:00", "01/02/2031"];
        assert_eq!(
            times.map(|text| first("at", text)),
            [Some(150), Some(1260), Some(150), Some(5), Some(60), None, None]
        );
        assert_eq!(["15m", "30s"].map(|text| first("every", text)), [Some(15), None]);
        assert_eq!(["0 9 * * 1-5", "* * * * * *", "0 9"].map(|text| first("cron", text)), [Some(69 * 60), None, None]);
    }

    #[test]
    fn missed_times_are_not_made_up_for() {
        let now: ZonedDateTime = "1970-01-01T00:10:30+00:00[+00:00]".parse().unwrap();
        assert_eq!(Repeat::Every { seconds: 60 }.after(0, &now), Some(660_000));
    }
}
