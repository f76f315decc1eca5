//! Fitting text without a font: widths are estimates on the generous side for sans-serif faces.
//!
//! The scene's style sheet avoids `system-ui`. On Linux that is often DejaVu Sans, which overruns them.

fn advance_per_mille(character: char) -> i32 {
    match character {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | '|' | '!' | '·' | ' ' => 290,
        'f' | 'r' | 't' | '(' | ')' | '/' | '-' => 400,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' | '→' => 920,
        'A'..='Z' => 700,
        '\u{1100}'.. => 1000,
        _ => 600,
    }
}

pub fn width(text: &str, size: i32) -> i32 {
    let per_mille: i64 = text.chars().map(|character| i64::from(advance_per_mille(character))).sum();
    (per_mille * i64::from(size) / 1000).min(1 << 20) as i32 + 1
}

/// `text`, cut short with an ellipsis if it is wider than `room`.
pub fn fit(text: &str, size: i32, room: i32) -> String {
    if width(text, size) <= room {
        return text.to_owned();
    }
    let mut left = room * 1000 / size - advance_per_mille('…');
    let fits = |character: &char| {
        left -= advance_per_mille(*character);
        left > 0
    };
    let kept: String = text.chars().take_while(fits).collect();
    if kept.is_empty() { kept } else { format!("{}…", kept.trim_end()) }
}

/// As [`fit`], but keeps a closing number, which is what tells `job_1369942127770_1205` from its like.
pub fn fit_name(name: &str, size: i32, room: i32) -> String {
    let (stem, number) = name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    match room - width(number, size) {
        left if left >= 0 && width(name, size) > room => fit(stem, size, left) + number,
        _ => fit(name, size, room),
    }
}

/// As [`fit`], but gives up whole facts first, from the end of a list such as "a · b · c".
pub fn abridge(facts: &str, size: i32, room: i32) -> String {
    match facts.rsplit_once(" · ") {
        Some((fewer, _)) if width(facts, size) > room => abridge(fewer, size, room),
        _ => fit(facts, size, room),
    }
}

/// The first of `choices` that fits, or nothing.
pub fn first_that_fits(choices: &[&str], size: i32, room: i32) -> String {
    choices.iter().find(|choice| width(choice, size) <= room).map_or_else(String::new, |&choice| choice.to_owned())
}

/// Breaks at spaces into at most `most` lines.
pub fn wrap(text: &str, size: i32, room: i32, most: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        let is_last = lines.len() == most;
        match lines.last_mut() {
            Some(line) if is_last || width(line, size) + width(word, size) + size / 3 <= room => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines.iter().map(|line| fit(line, size, room)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_keeps_its_number() {
        let shown = [200, 70, 32, 20].map(|room| super::fit_name("job_1369942127770_1205", 12, room));
        assert_eq!(shown, ["job_1369942127770_1205", "job_…1205", "1205", "j…"]);
    }
}
