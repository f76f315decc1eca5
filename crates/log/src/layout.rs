//! Finds the time and the message in a line, whatever log4j's layout and whatever a collector has put before it.

use yarnscope_core::Millis;

use crate::calendar::timestamp;

/// The time and the level lie within so many bytes.
const HEADER_BYTES: usize = 256;
const LEVELS: [&[u8]; 7] = [b"INFO", b"WARNING", b"WARN", b"ERROR", b"DEBUG", b"FATAL", b"TRACE"];

/// `None` for a line that continues another, such as one of a stack trace.
pub(crate) fn entry(line: &str) -> Option<(Millis, &str)> {
    let (time, rest) = time_and_level(line.as_bytes())?;
    Some((time, message(line.get(line.len() - rest.len()..)?)))
}

/// The time that stands nearest before the level is log4j's own. Some layouts have it after the level.
fn time_and_level(line: &[u8]) -> Option<(Millis, &[u8])> {
    let (mut time, mut rest) = (None, line);
    while !rest.is_empty() && line.len() - rest.len() < HEADER_BYTES {
        if let Some((read, after)) = timestamp(rest) {
            (time, rest) = (Some(read), after);
            continue;
        }
        let (word, after) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count());
        // Where a writer was stopped, the next line's year follows without a break.
        if word.len() > 4 && timestamp(&rest[word.len() - 4..]).is_some() {
            rest = &rest[word.len() - 4..];
            continue;
        }
        if LEVELS.iter().any(|level| level.eq_ignore_ascii_case(word)) {
            let next = &after[after.iter().take_while(|byte| b" \t[]".contains(byte)).count()..];
            // A prefix may hold such a word too, as in `daemon.info`.
            if let Some(found) = timestamp(next).or(time.filter(|_| word[0] < b'a').map(|time| (time, after))) {
                return Some(found);
            }
        }
        rest = after.get(1..)?;
    }
    None
}

/// Passes over the logger, and any thread or place in brackets. Only these are passed over, so that text which a
/// message quotes is never taken for a message.
fn message(after_level: &str) -> &str {
    let mut rest = after_level.trim_start_matches([' ', '\t', ']']);
    // `%d | %p | %t | %m | %l`
    if let Some((_, message)) = rest.strip_prefix("| ").and_then(|rest| rest.split_once(" | ")) {
        return message.rsplit_once(" | ").map_or(message, |(message, _)| message);
    }
    let mut has_logger = false;
    loop {
        let length = match rest.as_bytes() {
            [b'[', ..] => bracketed(rest, b'[', b']'),
            [b'(', ..] => bracketed(rest, b'(', b')'),
            [b':' | b'-' | b' ' | b'\t', ..] => 1,
            _ if has_logger => 0,
            _ => {
                has_logger = true;
                logger(rest)
            }
        };
        if length == 0 {
            return rest;
        }
        rest = &rest[length..];
    }
}

/// The length of a class's name, with any line number. 0 if the layout has none, and the message starts here.
fn logger(text: &str) -> usize {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'$');
    let name = text.bytes().take_while(is_part).count();
    match &text.as_bytes()[name..] {
        [b':', rest @ ..] => name + 1 + rest.iter().take_while(|byte| byte.is_ascii_digit()).count(),
        [b' ' | b'\t', ..] if text[name..].trim_start().starts_with(['(', '[', '-', ':']) => name,
        [b' ' | b'\t' | b'(', ..] if text[..name].contains('.') => name,
        _ => 0,
    }
}

fn bracketed(text: &str, open: u8, close: u8) -> usize {
    let mut depth = 0;
    let closes = |byte| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth == 0
    };
    text.bytes().position(closes).map_or(0, |end| end + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_layout_gives_the_same_entry() {
        for line in [
            "2026-12-27 05:53:07,223 INFO org.apache.hadoop.RMAppManager$Summary: Added node a:1",
            "2026-12-27 05:53:07,223 INFO  capacity.CapacityScheduler (CapacityScheduler.java:addNode(12)) - Added node a:1",
            "2026-12-27 05:53:07,223 INFO org.apache.CapacityScheduler (Dispatcher:Event Processor (1)): Added node a:1",
            "2026-12-27 05:53:07,223 INFO [Event Processor] org.apache.CapacityScheduler: Added node a:1",
            "2026-12-27T05:53:07.223 [main] INFO  CapacityScheduler:12 - Added node a:1",
            "2026-12-27 05:53:07,223 | INFO  | Event Processor | Added node a:1 | CapacityScheduler.java:12",
            "[INFO] 2026-12-27 05:53:07,223 CapacityScheduler - Added node a:1",
            "[2026-12-27 05:53:07,223] INFO Added node a:1",
            "Dec 27 04:53:08 rm1 daemon.info yarn[7]: 2026-12-27 05:53:07,223 INFO a.B: Added node a:1",
            "2026-12-27T04:53:08.000000001Z stdout F 2026-12-27 05:53:07,223 INFO a.B: Added node a:1",
            "rm.log.1:17:2026-12-27 05:53:07,223 INFO a.B: Added node a:1",
        ] {
            assert_eq!(entry(line), Some((1_798_350_787_223, "Added node a:1")), "{line}");
        }
    }

    #[test]
    fn what_a_message_quotes_is_not_the_message() {
        let line = "2026-12-27 05:53:07,223 WARN a.B: Failed: Added node a:1";
        assert_eq!(entry(line).unwrap().1, "Failed: Added node a:1");
        assert_eq!(entry("\tat org.apache.hadoop.INFO.run(Thread.java:750)"), None);
    }
}
