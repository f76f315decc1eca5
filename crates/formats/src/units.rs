//! Sizes and times as people write them.

use yarnscope_core::Millis;

use crate::limits;
use crate::report::quote;

/// Reads `250ms`, `10.5s`, `5m`, `2h`, `1d`, a bare number of seconds, or a moment as it is printed: `4:00` or
/// `2:00:10.5`. The error is a sentence.
pub fn parse_time(text: &str) -> Result<Millis, String> {
    let millis = on_the_clock(text).or_else(|| {
        let (number, unit) = split(text)?;
        let unit = match unit.as_str() {
            "ms" => 1,
            "" | "s" | "sec" => 1000,
            "m" | "min" => 60_000,
            "h" => 3_600_000,
            "d" => 86_400_000,
            _ => return None,
        };
        Some(number * f64::from(unit))
    });
    match millis {
        None => Err(format!("{} is not a time; write 250ms, 10.5s, 5m, 2h or a number of seconds", quote(text))),
        Some(millis) if millis > limits::TIME as f64 => {
            Err(format!("{} is beyond the limit of ten years", quote(text)))
        }
        Some(millis) if (millis - millis.round()).abs() > 1e-3 => {
            Err(format!("{} is not a whole number of milliseconds", quote(text)))
        }
        Some(millis) => Ok(millis.round() as Millis),
    }
}

/// Reads `512MB`, `2 GiB`, `2g` or a bare number into MB. Every unit is binary, as in YARN, and a
/// fraction of an MB is rounded up. The error is a sentence.
pub fn parse_size(text: &str) -> Result<i64, String> {
    let megabytes = split(text).and_then(|(number, unit)| {
        let unit = match unit.as_str() {
            "" if number.fract() == 0.0 => 1,
            "m" | "mb" | "mi" | "mib" => 1,
            "g" | "gb" | "gi" | "gib" => 1 << 10,
            "t" | "tb" | "ti" | "tib" => 1 << 20,
            _ => return None,
        };
        Some((number * f64::from(unit)).ceil())
    });
    match megabytes {
        None => Err(format!("{} is not a size; write 512MB, 2GB or a whole number of MB", quote(text))),
        Some(megabytes) if megabytes > limits::AMOUNT as f64 => {
            Err(format!("{} is beyond the limit of {} MB", quote(text), limits::AMOUNT))
        }
        Some(megabytes) => Ok(megabytes as i64),
    }
}

/// The shortest exact form that [`parse_time`] reads.
pub fn format_time(millis: Millis) -> String {
    match millis {
        0 => "0s".into(),
        _ if millis.is_multiple_of(3_600_000) => format!("{}h", millis / 3_600_000),
        _ if millis.is_multiple_of(60_000) => format!("{}m", millis / 60_000),
        _ => format!("{}s", millis as f64 / 1000.0),
    }
}

/// The shortest exact form that [`parse_size`] reads.
pub fn format_size(megabytes: i64) -> String {
    if megabytes != 0 && megabytes % 1024 == 0 { format!("{}GB", megabytes / 1024) } else { format!("{megabytes}MB") }
}

fn on_the_clock(text: &str) -> Option<f64> {
    let (first, rest) = text.trim().split_once(':')?;
    let mut seconds = f64::from(first.parse::<u32>().ok()?);
    for part in rest.splitn(2, ':') {
        seconds = seconds * 60.0 + split(part).filter(|(number, unit)| *number < 60.0 && unit.is_empty())?.0;
    }
    Some(seconds * 1000.0)
}

fn split(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    Some((number.parse().ok()?, unit.trim_start().to_ascii_lowercase()))
}
