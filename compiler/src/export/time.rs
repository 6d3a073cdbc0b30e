//! Moments, in the forms that the formats want.

use jiff::Timestamp;

const NANOS_PER_MILLI: u64 = 1_000_000;

/// Unix milliseconds, within the range that every format can hold.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Moment(u64);

impl Moment {
    /// `None` before 1970, and after 2554, when OTLP's 64 bits of nanoseconds run out.
    pub fn from_millis(millis: f64) -> Option<Self> {
        (0.0..=(u64::MAX / NANOS_PER_MILLI) as f64).contains(&millis).then_some(Self(millis as u64))
    }

    pub fn earlier_by(self, millis: u64) -> Self {
        Self(self.0.saturating_sub(millis))
    }

    pub fn iso(self) -> String {
        format!("{:.3}", Timestamp::from_millisecond(self.0 as i64).expect("a year before 9999"))
    }

    pub fn unix_nanos(self) -> String {
        (self.0 * NANOS_PER_MILLI).to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moment_fits_every_format_or_is_absent() {
        let latest = Moment::from_millis(18_446_744_073_709.0).unwrap();
        assert_eq!(latest.iso(), "2554-07-21T23:34:33.709Z");
        assert_eq!(latest.unix_nanos(), "18446744073709000000");
        assert_eq!(Moment::default().earlier_by(5).iso(), "1970-01-01T00:00:00.000Z");
        assert!([-1.0, 18_446_744_073_710.0].into_iter().all(|millis| Moment::from_millis(millis).is_none()));
    }
}
