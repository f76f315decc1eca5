//! Dates and times of day, as logs write them and as people name a moment of a log.

use std::ops::RangeInclusive;

use time::{Date, Month};
use yarnscope_core::Millis;
use yarnscope_view::quote;
use yarnscope_view::units::{DAY, clock, parse_time};

const JULIAN_DAY_OF_1970: i32 = 2_440_588;
/// From the first year whose times cannot be taken for a simulation's.
const YEARS: RangeInclusive<u64> = 1981..=2999;
const MONTHS: [&[u8]; 12] =
    [b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec"];

/// "2026-12-27".
pub fn date(time: Millis) -> String {
    let day = i32::try_from(time / DAY).ok().and_then(|day| day.checked_add(JULIAN_DAY_OF_1970));
    let date = day.and_then(|day| Date::from_julian_day(day).ok()).unwrap_or(Date::MAX);
    format!("{}-{:02}-{:02}", date.year(), u8::from(date.month()), date.day())
}

/// "2026-12-27 05:52:57".
pub fn date_and_time(time: Millis) -> String {
    format!("{} {}", date(time), clock(time - time % 1000))
}

/// A moment of a log that runs from `start` to `end`: `2026-12-27 05:53`, `05:53:07.2` on the first day on which the
/// log has that time, or `90s` after its start.
pub fn parse_moment(text: &str, start: Millis, end: Millis) -> Result<Millis, String> {
    let text = text.trim();
    let whole_time =
        |bytes: &[u8]| time_of_day(bytes).filter(|(_, rest)| matches!(rest, [] | [b'Z'])).map(|read| read.0);
    let time = match (day(text.as_bytes()), whole_time(text.as_bytes())) {
        (Some((day, [])), _) => Some(day),
        (Some((day, [b' ' | b'T', rest @ ..])), _) => whole_time(rest).map(|time| day + time),
        (_, Some(time)) => {
            let first = start - start % DAY + time;
            Some(if first < start && first + DAY <= end { first + DAY } else { first })
        }
        _ => parse_time(text).ok().filter(|_| !text.contains(':')).map(|length| start + length),
    };
    time.ok_or_else(|| {
        format!("{} is not a moment of the log; write 05:53, \"{}\" or 90s", quote(text), date_and_time(start))
    })
}

/// A date with its time at the start of `bytes`, and what follows it. A time zone is passed over.
pub(crate) fn timestamp(bytes: &[u8]) -> Option<(Millis, &[u8])> {
    let (day, [b' ' | b'T', rest @ ..]) = day(bytes)? else { return None };
    let (time, rest) = time_of_day(rest)?;
    let zone = match rest {
        [b'Z', ..] => 1,
        [b'+' | b'-', b'0'..=b'9', ..] => 1 + rest[1..].iter().take_while(|c| matches!(c, b'0'..=b':')).count(),
        _ => 0,
    };
    // Where a writer was stopped in the middle of a time, the next line's date follows without a break.
    Some((day + time, &rest[zone..])).filter(|(_, rest)| !matches!(rest, [b'-' | b'0'..=b'9', ..]))
}

/// `2026-12-27`, `2026/12/27`, Hadoop's own `26/12/27`, or log4j's `27 Dec 2026`.
fn day(bytes: &[u8]) -> Option<(Millis, &[u8])> {
    let (first, rest) = digits(bytes, 1..=4)?;
    let (year, month, day, rest) = match (bytes.len() - rest.len(), rest) {
        (4, [b'-' | b'/', rest @ ..]) | (2, [b'/', rest @ ..]) => {
            let (month, [b'-' | b'/', rest @ ..]) = digits(rest, 2..=2)? else { return None };
            let (day, rest) = digits(rest, 2..=2)?;
            (if first < 100 { 2000 + first } else { first }, month, day, rest)
        }
        (1 | 2, [b' ', a, b, c, b' ', rest @ ..]) => {
            let month = MONTHS.iter().position(|name| name.eq_ignore_ascii_case(&[*a, *b, *c]))?;
            let (year, rest) = digits(rest, 4..=4)?;
            (year, month as u64 + 1, first, rest)
        }
        _ => return None,
    };
    let date = Date::from_calendar_date(year as i32, Month::try_from(month as u8).ok()?, day as u8).ok()?;
    YEARS.contains(&year).then(|| ((date.to_julian_day() - JULIAN_DAY_OF_1970) as Millis * DAY, rest))
}

fn time_of_day(bytes: &[u8]) -> Option<(Millis, &[u8])> {
    let (hour @ ..24, [b':', rest @ ..]) = digits(bytes, 1..=2)? else { return None };
    let (minute @ ..60, rest) = digits(rest, 2..=2)? else { return None };
    let (second, rest) = rest.strip_prefix(b":").and_then(|rest| digits(rest, 2..=2)).unwrap_or((0, rest));
    let (millis, rest) = match rest {
        [b',' | b'.', fraction @ ..] => digits(fraction, 1..=9).map_or((0, rest), |(value, after)| {
            (value * 1000 / 10_u64.pow((fraction.len() - after.len()) as u32), after)
        }),
        _ => (0, rest),
    };
    (second <= 60).then_some((((hour * 60 + minute) * 60 + second) * 1000 + millis, rest))
}

fn digits(bytes: &[u8], lengths: RangeInclusive<usize>) -> Option<(u64, &[u8])> {
    let length = bytes.iter().take(lengths.end() + 1).take_while(|byte| byte.is_ascii_digit()).count();
    let (number, rest) = bytes.split_at(length);
    lengths.contains(&length).then(|| (number.iter().fold(0, |sum, digit| sum * 10 + u64::from(digit - b'0')), rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    const MORNING: Millis = 1_798_350_787_223;

    #[test]
    fn each_spelling_gives_the_same_time() {
        for text in [
            "2026-12-27 05:53:07,223",
            "2026-12-27T05:53:07.223456Z",
            "2026/12/27 05:53:07.223+01:00",
            "26/12/27 05:53:07,223",
            "27 Dec 2026 05:53:07,223",
        ] {
            assert_eq!(timestamp(text.as_bytes()), Some((MORNING, &b""[..])), "{text}");
        }
        assert_eq!(date_and_time(MORNING), "2026-12-27 05:53:07");
        assert_eq!(timestamp(b"2026-02-30 05:53:07"), None);
    }

    #[test]
    fn a_time_of_day_is_the_first_that_the_log_has() {
        let moment = |text| parse_moment(text, MORNING, MORNING + DAY).map(date_and_time);
        assert_eq!(moment("23:10").unwrap(), "2026-12-27 23:10:00");
        assert_eq!(moment("2:30").unwrap(), "2026-12-28 02:30:00");
        assert_eq!(moment("2026-12-28T01:00:05").unwrap(), "2026-12-28 01:00:05");
        assert_eq!(moment("2m").unwrap(), "2026-12-27 05:55:07");
        assert!(moment("25:00").unwrap_err().contains("is not a moment of the log"));
    }
}
