//! Amounts and times, as people write them.

use crate::{Millis, quote};

pub const DAY: Millis = 86_400_000;
/// Ten years: the latest time that may be written. A later one is on the clock of a log, and counts from 1970.
pub const MAX_TIME: Millis = 10 * 365 * DAY;

/// An amount of the resource type with this Hadoop name: "1.5 GB", "1 vcore", "6 GPUs".
pub fn amount(resource: &str, amount: i64) -> String {
    match resource {
        "memory-mb" => memory(amount),
        "vcores" => count(amount, "vcore"),
        "yarn.io/gpu" => count(amount, "GPU"),
        "yarn.io/fpga" => count(amount, "FPGA"),
        _ => format!("{amount} {resource}"),
    }
}

/// As [`amount`], for a glance at a large one: "1.6 TB", "12,800 vcores".
pub fn rough_amount(resource: &str, value: i64) -> String {
    let mb = value.unsigned_abs();
    match (resource, value) {
        ("memory-mb", 1_048_576..) => in_units(mb, 1 << 20, "TB"),
        ("memory-mb", 1024..) => in_units(mb, 1 << 10, "GB"),
        (_, 1024..) => amount(resource, value).replacen(&value.to_string(), &grouped(mb), 1),
        _ => amount(resource, value),
    }
}

/// As [`rough_amount`], but in one unit however large or small, so that the rows of a list can be compared.
pub fn listed_amount(resource: &str, value: i64) -> String {
    match resource {
        "memory-mb" => in_units(value.unsigned_abs(), 1 << 10, "GB"),
        _ => rough_amount(resource, value),
    }
}

fn in_units(mb: u64, unit: u64, name: &str) -> String {
    // What is there is never rounded to nothing.
    match ((mb.saturating_mul(10) + unit / 2) / unit).max((mb > 0).into()) {
        tenths @ ..1000 => format!("{} {name}", decimal(tenths, 1)),
        _ => format!("{} {name}", grouped((mb + unit / 2) / unit)),
    }
}

/// "10,000".
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// The heading for the resource type with this Hadoop name.
pub fn resource_label(resource: &str) -> &str {
    match resource {
        "memory-mb" => "Memory",
        "yarn.io/gpu" => "GPUs",
        "yarn.io/fpga" => "FPGAs",
        _ => resource,
    }
}

/// Never rounded, so that the sums in a caption add up.
pub fn memory(mb: i64) -> String {
    const GB: i64 = 1024;
    const TB: i64 = GB * GB;
    if mb >= TB && mb % (TB / 4) == 0 {
        format!("{} TB", decimal(mb.unsigned_abs() / (TB as u64 / 4) * 25, 2))
    } else if mb == 0 || mb >= GB && mb % (GB / 4) == 0 {
        format!("{} GB", decimal(mb.unsigned_abs() / (GB as u64 / 4) * 25, 2))
    } else if mb >= 100_000 {
        format!("{} MB", grouped(mb.unsigned_abs()))
    } else {
        format!("{mb} MB")
    }
}

/// "1 container", "2 containers".
pub fn count(count: i64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A moment: "0:19", "0:10.5", "2:00:00", or a log's time of day: "05:53:07.223".
pub fn clock(time: Millis) -> String {
    let (minutes, within) = (time / 60_000, time % 60_000);
    let seconds = format!("{}{}", if within < 10_000 { "0" } else { "" }, decimal(within, 3));
    match minutes {
        _ if time > MAX_TIME => {
            let width = if within % 1000 == 0 { 2 } else { 6 };
            format!("{:02}:{:02}:{seconds:0<width$}", minutes / 60 % 24, minutes % 60)
        }
        ..60 => format!("{minutes}:{seconds}"),
        _ => format!("{}:{:02}:{seconds}", minutes / 60, minutes % 60),
    }
}

/// A length of time: "2.5 s", "3 min 20 s", "2 h".
pub fn duration(length: Millis) -> String {
    let pair = |large: u64, large_unit: &str, small: u64, small_unit: &str| match small {
        0 => format!("{large} {large_unit}"),
        _ => format!("{large} {large_unit} {small} {small_unit}"),
    };
    match length / 1000 {
        ..120 => format!("{} s", decimal(length, 3)),
        seconds @ ..3600 => pair(seconds / 60, "min", seconds % 60, "s"),
        seconds => pair(seconds / 3600, "h", seconds / 60 % 60, "min"),
    }
}

/// Reads `250ms`, `10.5s`, `5m`, `2h`, `1d`, a bare number of seconds, or a moment as it is printed: `4:00` or
/// `2:00:10.5`. The error is a sentence.
pub fn parse_time(text: &str) -> Result<Millis, String> {
    parse_time_up_to(text, MAX_TIME)
}

pub(crate) fn parse_time_up_to(text: &str, latest: Millis) -> Result<Millis, String> {
    let trimmed = text.trim();
    let (number, unit) =
        trimmed.split_at(trimmed.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(trimmed.len()));
    let unit: Option<u64> = match unit.trim_start().to_ascii_lowercase().as_str() {
        "ms" => Some(1),
        "" | "s" | "sec" => Some(1000),
        "m" | "min" => Some(60_000),
        "h" => Some(3_600_000),
        "d" => Some(DAY),
        _ => None,
    };
    let scaled = |unit| Some(billionths(number)?.saturating_mul(u128::from(unit)));
    match unit.map_or_else(|| on_the_clock(trimmed), scaled).map(|time| (time / BILLION, time % BILLION)) {
        None => Err(format!("{} is not a time; write 250ms, 10.5s, 5m, 2h or a number of seconds", quote(text))),
        Some((millis, _)) if millis > latest.into() => Err(format!("{} is beyond the limit of ten years", quote(text))),
        Some((millis, ..=1_000_000)) => Ok(millis as Millis),
        Some((millis, 999_000_000..)) => Ok(millis as Millis + 1),
        Some(_) => Err(format!("{} is not a whole number of milliseconds", quote(text))),
    }
}

const BILLION: u128 = 1_000_000_000;

/// Reads a decimal number, to nine places. Reading it as a float would add 13 kB to the viewer's wasm.
fn billionths(number: &str) -> Option<u128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let is_number =
        number.len() > number.matches('.').count() && whole.bytes().chain(fraction.bytes()).all(|c| c.is_ascii_digit());
    let digits = whole.bytes().chain(fraction.bytes().chain([b'0'; 9]).take(9));
    is_number.then(|| digits.fold(0, |sum: u128, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into())))
}

/// In billionths of a millisecond.
fn on_the_clock(text: &str) -> Option<u128> {
    let (first, rest) = text.split_once(':')?;
    let mut seconds = u128::from(first.parse::<u32>().ok()?) * BILLION;
    for part in rest.splitn(2, ':') {
        seconds = seconds * 60 + billionths(part.trim()).filter(|&part| part < 60 * BILLION)?;
    }
    Some(seconds * 1000)
}

/// A setting such as 0.1, to four places. Formatting floats would add 20 kB to the wasm.
pub fn factor(value: f64) -> String {
    format!("{}{}", if value < 0.0 { "-" } else { "" }, decimal((value.abs() * 1e4).round() as u64, 4))
}

/// `scaled / 10^places`, without trailing zeros.
pub(crate) fn decimal(scaled: u64, places: u32) -> String {
    let unit = 10_u64.pow(places);
    let text = format!("{}.{:02$}", scaled / unit, scaled % unit, places as usize);
    text.trim_end_matches('0').trim_end_matches('.').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_is_exact() {
        let shown = [0, 512, 1024, 1536, 1638, 102_400, 3 << 19, -1024].map(memory);
        assert_eq!(shown, ["0 GB", "512 MB", "1 GB", "1.5 GB", "1638 MB", "100 GB", "1.5 TB", "-1024 MB"]);
        assert_eq!(memory(1_356_853), "1,356,853 MB");
    }

    #[test]
    fn large_amounts_are_rounded() {
        let shown = [512, 1638, 319_900, 1_677_722, 655_360_000].map(|mb| rough_amount("memory-mb", mb));
        assert_eq!(shown, ["512 MB", "1.6 GB", "312 GB", "1.6 TB", "625 TB"]);
        assert_eq!(rough_amount("vcores", 1_002_003), "1,002,003 vcores");
        let listed = [0, 32, 512, 1_677_722].map(|mb| listed_amount("memory-mb", mb));
        assert_eq!(listed, ["0 GB", "0.1 GB", "0.5 GB", "1,638 GB"]);
    }

    #[test]
    fn times_drop_what_is_zero() {
        assert_eq!([0, 10_500, 60_000, 7_205_001].map(clock), ["0:00", "0:10.5", "1:00", "2:00:05.001"]);
        assert_eq!([250, 90_000, 200_000, 7_200_000].map(duration), ["0.25 s", "90 s", "3 min 20 s", "2 h"]);
    }

    #[test]
    fn factors_hide_the_noise_of_f32() {
        assert_eq!([0.1_f32, 1.12, 10.0, -1.0].map(|value| factor(value.into())), ["0.1", "1.12", "10", "-1"]);
    }
}
