//! Reads a message from left to right.

use std::str::FromStr;

/// What is left of a message. Each method gives `None` if the text is not as expected.
#[derive(Clone, Copy)]
pub(crate) struct Scan<'a> {
    pub rest: &'a str,
    /// False for a file's last line if no line end follows it: that may have been cut anywhere.
    pub is_whole: bool,
}

impl<'a> Scan<'a> {
    pub fn eat(&mut self, literal: &str) -> Option<&mut Self> {
        self.rest = self.rest.strip_prefix(literal)?;
        Some(self)
    }

    pub fn has(&mut self, literal: &str) -> bool {
        self.eat(literal).is_some()
    }

    pub fn until(&mut self, end: &str) -> Option<&'a str> {
        let (text, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(text)
    }

    pub fn past(&mut self, literal: &str) -> Option<&mut Self> {
        self.until(literal).map(|_| self)
    }

    pub fn take(&mut self, is_part: impl Fn(u8) -> bool) -> &'a str {
        let (text, rest) = self.rest.split_at(self.rest.bytes().take_while(|&byte| is_part(byte)).count());
        self.rest = rest;
        text
    }

    pub fn number<T: FromStr>(&mut self) -> Option<T> {
        self.take(|byte| byte.is_ascii_digit() || byte == b'-').parse().ok()
    }

    /// One of Hadoop's constants, such as `NEW_SAVING`.
    pub fn constant(&mut self) -> &'a str {
        self.take(|byte| byte.is_ascii_uppercase() || byte == b'_')
    }

    /// A name, up to a comma, a space or the end. syslog writes a tab as `#011`.
    pub fn name(&mut self) -> Option<&'a str> {
        let name = self.take(|byte| !matches!(byte, b',' | b' ' | b'\t' | b'#' | b']'));
        // Where a writer was stopped in the middle of a name, the next line's time follows without a break.
        let is_cut = self.rest.is_empty() && !self.is_whole || matches!(self.rest.as_bytes(), [b' ', b'0'..=b'9', ..]);
        Some(name).filter(|name| !name.is_empty() && !is_cut)
    }
}
