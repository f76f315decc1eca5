//! Character encodings other than UTF-8.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

/// Decodes a file as its byte-order mark or its XML declaration says, and otherwise as UTF-8.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    declared_encoding(bytes).decode(bytes).0
}

/// Text in the 8-bit encoding that its XML declaration names. A character outside it becomes a character reference.
pub fn encode(text: &str) -> Vec<u8> {
    declared_encoding(text.as_bytes()).encode(text).0.into_owned()
}

fn declared_encoding(bytes: &[u8]) -> &'static Encoding {
    let label = || {
        let start = bytes.trim_ascii_start().strip_prefix(b"<?xml")?;
        let declaration = str::from_utf8(start.split(|&byte| byte == b'>').next()?).ok()?;
        declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)
    };
    // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    label().and_then(|label| Encoding::for_label(label.as_bytes())).map_or(UTF_8, Encoding::output_encoding)
}
