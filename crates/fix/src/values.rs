//! The values to try for a setting, from the smallest change to the largest, and round ones beyond them.

use std::borrow::Cow;

use yarnscope_view::units::factor;

/// The smallest ratio between a value with a margin and the least value that works.
const MARGIN: f64 = 1.1;

/// The values above `now`. A stretch is a step and an end, in hundredths. A negative `now` is unlimited already.
pub fn rising(now: Option<f64>, stretches: &[(u32, u32)]) -> Vec<String> {
    let starts = [0].into_iter().chain(stretches.iter().map(|&(_, end)| end));
    let values = starts.zip(stretches).flat_map(|(start, &(step, end))| (start + step..=end).step_by(step as usize));
    let values = values.map(|value| f64::from(value) / 100.0);
    values.filter(|&value| now.is_some_and(|now| now >= 0.0 && value > now)).map(factor).collect()
}

/// The `values` below `now`, which is unlimited if it is missing or negative.
pub fn falling(now: Option<f64>, values: impl IntoIterator<Item = f64>) -> Vec<String> {
    values.into_iter().filter(|&value| now.is_none_or(|now| now < 0.0 || value < now)).map(factor).collect()
}

/// Each number in `text` multiplied and rounded up, but no percentage beyond 100.
pub fn scaled(text: &str, by: f64) -> String {
    map_numbers(text, |number| (number * by - 1e-6).ceil())
}

fn map_numbers(text: &str, change: impl Fn(f64) -> f64) -> String {
    let is_digit = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
    let parts: Vec<_> =
        text.as_bytes().chunk_by(|a, b| is_digit(a) == is_digit(b)).map(String::from_utf8_lossy).collect();
    let part = |(index, part): (usize, &Cow<str>)| {
        let is_percentage = parts.get(index + 1).is_some_and(|unit| unit.trim_start().starts_with('%'));
        let most = if is_percentage { 100.0 } else { f64::MAX };
        let number = part.parse::<f64>().ok().filter(|_| part.as_bytes().first().is_some_and(is_digit));
        number.map_or(part.to_string(), |number| factor(change(number).clamp(0.0, most)))
    };
    parts.iter().enumerate().map(part).collect()
}

fn round_numbers() -> impl Iterator<Item = f64> {
    let leading = [10, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90];
    (-3..9).flat_map(move |power| leading.map(|digits| f64::from(digits) * 10_f64.powi(power)))
}

/// A round value a tenth or more beyond `least`, in the direction of `values` and no further than they go.
pub fn with_margin(least: &str, values: &[String]) -> Option<String> {
    let Ok(least_number) = least.parse::<f64>() else {
        // Amounts, or a weight. Numbers of this size are megabytes, and a round one is in gigabytes.
        let round = |number: f64| {
            let unit = if number >= 1024.0 { 1024.0 } else { 1.0 };
            let found = round_numbers().find(|&round| round.fract() == 0.0 && round * unit >= number * MARGIN);
            found.filter(|_| number > 0.0).map_or(number, |round| round * unit)
        };
        return Some(map_numbers(least, round)).filter(|value| value != least && values.len() > 1);
    };
    let beyond = values.iter().skip_while(|value| *value != least).skip(1);
    let mut numbers = beyond.filter_map(|value| Some((value, value.parse::<f64>().ok().filter(|&n| n > 0.0)?)));
    let is_round = |number: f64| round_numbers().any(|round| (round - number).abs() < 1e-9);
    let is_far = |number: f64| number.max(least_number) / number.min(least_number) >= MARGIN - 1e-9;
    let last = numbers.clone().last().filter(|&(_, number)| is_round(number));
    numbers.find(|&(_, number)| is_round(number) && is_far(number)).or(last).map(|(value, _)| value.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_margin_is_round_and_stays_in_range() {
        let (fractions, lower) =
            (rising(Some(0.1), &[(1, 100)]), falling(Some(1.0), (1..100).rev().map(|n| f64::from(n) / 100.0)));
        let margins = ["0.11", "0.19", "0.36", "0.95", "1"].map(|least| with_margin(least, &fractions));
        assert_eq!(
            margins.each_ref().map(Option::as_deref),
            [Some("0.15"), Some("0.25"), Some("0.4"), Some("1"), None]
        );
        assert_eq!(with_margin("0.62", &lower).unwrap(), "0.5");
        assert_eq!(with_margin("6144 mb, 12 vcores", &fractions).unwrap(), "7168 mb, 15 vcores");
        assert_eq!(with_margin("95%", &fractions).unwrap(), "100%");
    }
}
