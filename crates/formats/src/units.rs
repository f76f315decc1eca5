//! Sizes and times as people write them.

use yarnscope_core::Millis;
use yarnscope_view::quote;
pub use yarnscope_view::units::parse_time;

use crate::limits;

/// Reads `512MB`, `2 GiB`, `2g` or a bare number into MB. Every unit is binary, as in YARN, and a
/// fraction of an MB is rounded up. The error is a sentence.
pub fn parse_size(text: &str) -> Result<i64, String> {
    let megabytes = number_and_unit(text).and_then(|(number, unit)| {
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

/// As `str::parse`, whose table would add 10 kB to an embed's engine.
pub(crate) fn float<F: lexical_parse_float::FromLexical>(text: &str) -> Option<F> {
    F::from_lexical(text.as_bytes()).ok()
}

fn number_and_unit(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    Some((float(number)?, unit.trim_start().to_ascii_lowercase()))
}
