//! Streams a log's files, plain or gzipped and in any order, into facts.

use std::collections::HashSet;
use std::io::{self, Read, Write};
use std::ops::Range;

use encoding_rs::{Decoder, UTF_8};
use flate2::{read, write};
use yarnscope_core::Millis;
use yarnscope_view::quote;
use yarnscope_view::units::{duration, grouped};

use crate::calendar::date_and_time;
use crate::facts::{Facts, Statement};
use crate::layout;
use crate::message::Parser;
use crate::scan::Scan;

/// How much of a file [`looks_like_log`] needs.
pub const HEAD_BYTES: usize = 256 << 10;
pub const WHAT_IS_PLAYED: &str = "The command and the playground play the ResourceManager's own log, which needs level \
    INFO for the loggers under org.apache.hadoop.yarn.server.resourcemanager: RMAppImpl, RMContainerImpl, RMAuditLogger \
    and the scheduler's";

const GZIP: &[u8] = &[0x1f, 0x8b];
/// No line that is understood comes near this. The rest of a longer one is dropped.
const LINE_BYTES: usize = 64 << 10;
/// About 5 GB of log.
pub(crate) const MOST_STATEMENTS: usize = 20_000_000;
const HOUR: Millis = 3_600_000;
/// A longer silence between two files suggests that one is missing.
const GAP: Millis = 600_000;

/// Whether a file that starts so is a log, of whatever program.
pub fn looks_like_log(head: &[u8]) -> bool {
    let mut unpacked = Vec::new();
    // Unpacking only the start of an archive ends in an error.
    _ = read::MultiGzDecoder::new(head).take(HEAD_BYTES as u64).read_to_end(&mut unpacked);
    let head = if head.starts_with(GZIP) { &unpacked } else { &head[..head.len().min(HEAD_BYTES)] };
    UTF_8.decode(head).0.split(['\n', '\r']).any(|line| layout::entry(line).is_some())
}

#[derive(Default)]
pub struct Reader {
    parser: Parser,
    files: Vec<ReadFile>,
}

#[derive(Default)]
struct ReadFile {
    name: String,
    statements: Range<usize>,
    /// Of its first and last entries.
    times: Option<(Millis, Millis)>,
    /// What its times have had added, because its clock was set back.
    shift: Millis,
}

/// One file that is being read.
pub struct LogFile<'a>(Stream<'a>);

enum Stream<'a> {
    Plain(Box<Lines<'a>>),
    Gzipped(Box<write::MultiGzDecoder<Lines<'a>>>),
}

struct Lines<'a> {
    reader: &'a mut Reader,
    file: ReadFile,
    decoder: Decoder,
    /// What has been decoded since the last line end.
    text: String,
}

impl Reader {
    /// `head` is the start of the file, which must be pushed too.
    pub fn open(&mut self, name: &str, head: &[u8]) -> LogFile<'_> {
        let first = self.parser.facts.statements.len();
        let file = ReadFile { name: name.to_owned(), statements: first..first, ..ReadFile::default() };
        let lines = Lines { reader: self, file, decoder: UTF_8.new_decoder(), text: String::new() };
        LogFile(if head.starts_with(GZIP) {
            Stream::Gzipped(write::MultiGzDecoder::new(lines).into())
        } else {
            Stream::Plain(lines.into())
        })
    }

    /// `None` if no line tells of an application, a container or a node.
    pub fn finish(mut self) -> Option<Facts> {
        let mut facts = self.parser.facts;
        facts.statements.iter().find(|(_, statement)| !is_of_configuration(statement))?;
        for file in self.files.extract_if(.., |file| file.statements.is_empty()) {
            facts.remarks.push(format!("{} holds no line that is understood.", quote(&file.name)));
        }
        self.files.sort_by_key(|file| file.times);
        let (mut shift, mut spans) = (0, Vec::<(Millis, Millis)>::new());
        for file in &self.files {
            facts.statements[file.statements.clone()].iter_mut().for_each(|(time, _)| *time += shift);
            let (first, last) = file.times.map(|(first, last)| (first + shift, last + shift))?;
            match spans.last_mut() {
                Some((_, end)) if first <= *end + GAP => *end = last.max(*end),
                _ => spans.push((first, last)),
            }
            shift += file.shift;
        }
        for pair in spans.windows(2) {
            let (from, length) = (date_and_time(pair[0].1), duration(pair[1].0 - pair[0].1));
            facts.remarks.push(format!("No file covers the {length} from {from}, so what happened then is missing."));
        }
        facts.statements = merged(std::mem::take(&mut facts.statements), &self.files);
        facts.start = facts.statements.first()?.0;
        facts.end = spans.last()?.1.max(facts.statements.last()?.0);
        Some(facts)
    }
}

fn is_of_configuration(statement: &Statement) -> bool {
    use Statement::*;
    matches!(
        statement,
        Active | Scheduler(_) | Refreshed | Queue { .. } | QueueShares { .. } | Summary { .. } | Totals { .. }
    )
}

/// In order of time. What two files both state at one instant is stated once.
fn merged(mut statements: Vec<(Millis, Statement)>, files: &[ReadFile]) -> Vec<(Millis, Statement)> {
    if files.len() > 1 {
        let mut joined: Vec<(Millis, Statement)> = Vec::with_capacity(statements.len());
        let mut latest = 0;
        for own in files.iter().map(|file| &statements[file.statements.clone()]) {
            let (first, before) = (own.iter().map(|&(time, _)| time).min().unwrap_or(0), joined.len());
            // Rotated files share an instant at most, so this is short.
            let overlap = joined.iter().rev().take_while(|&&(time, _)| time + GAP >= first);
            let known: HashSet<_> = overlap.filter(|&&(time, _)| time >= first).copied().collect();
            joined.extend(own.iter().filter(|stated| stated.0 > latest || !known.contains(stated)));
            latest = joined[before..].iter().fold(latest, |latest, &(time, _)| latest.max(time));
        }
        statements = joined;
    }
    statements.sort_by_key(|&(time, _)| time);
    statements
}

impl LogFile<'_> {
    /// Takes the next bytes. Gives false if the rest of the file cannot be read, and need not be pushed.
    pub fn push(&mut self, bytes: &[u8]) -> Result<bool, String> {
        let written = match &mut self.0 {
            Stream::Plain(lines) => lines.write_all(bytes),
            Stream::Gzipped(decoder) => decoder.write_all(bytes),
        };
        if self.lines().reader.parser.facts.statements.len() > MOST_STATEMENTS {
            let limit = grouped(MOST_STATEMENTS as u64);
            return Err(format!("the log states more than the limit of {limit} facts: give fewer of its files"));
        }
        Ok(written.is_ok())
    }

    pub fn close(mut self) {
        let is_damaged = if let Stream::Gzipped(decoder) = &mut self.0 { decoder.try_finish().is_err() } else { false };
        let lines = self.lines();
        let last = std::mem::take(&mut lines.text);
        lines.line(&last, false);
        let (mut file, facts) = (std::mem::take(&mut lines.file), &mut lines.reader.parser.facts);
        if is_damaged {
            facts.remarks.push(format!(
                "{} is a damaged or incomplete archive, and is read as far as it goes.",
                quote(&file.name)
            ));
        }
        file.statements.end = facts.statements.len();
        lines.reader.files.push(file);
    }
}

impl<'a> LogFile<'a> {
    fn lines(&mut self) -> &mut Lines<'a> {
        match &mut self.0 {
            Stream::Plain(lines) => lines,
            Stream::Gzipped(decoder) => decoder.get_mut(),
        }
    }
}

impl Write for Lines<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.reader.parser.facts.statements.len() > MOST_STATEMENTS {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut text = std::mem::take(&mut self.text);
        let (bytes, searched) = (&bytes[..bytes.len().min(LINE_BYTES)], text.len());
        text.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        let (_, read, _) = self.decoder.decode_to_string(bytes, &mut text, false);
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', &text.as_bytes()[searched..]) {
            self.line(&text[start..searched + end], true);
            start = searched + end + 1;
        }
        text.drain(..start);
        text.truncate(text.floor_char_boundary(LINE_BYTES));
        self.text = text;
        Ok(read)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Lines<'_> {
    fn line(&mut self, line: &str, is_whole: bool) {
        let line = line.trim_ascii_end();
        if line.is_empty() {
            return;
        }
        let is_understood = match layout::entry(line) {
            Some((time, message)) => {
                let time = self.steady(time);
                self.reader.parser.message(time, Scan { rest: message, is_whole })
            }
            None => self.reader.parser.continuation(line),
        };
        let facts = &mut self.reader.parser.facts;
        facts.lines += 1;
        facts.understood += u64::from(is_understood);
    }

    /// At the end of summer time an hour comes twice. The two must not be mixed.
    fn steady(&mut self, written: Millis) -> Millis {
        let ReadFile { times, shift, .. } = &mut self.file;
        let (first, last) = times.get_or_insert((written, written));
        if (HOUR - 300_000..=HOUR + 1000).contains(&last.saturating_sub(written + *shift)) {
            *shift += HOUR;
            self.reader.parser.facts.remarks.push(format!(
                "The log's clock goes back an hour, to {}. Later times are shown as if it had not.",
                date_and_time(written)
            ));
        }
        let time = written + *shift;
        (*first, *last) = (time.min(*first), time.max(*last));
        time
    }
}
