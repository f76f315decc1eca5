//! Why a request failed, and what is wrong with the input.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

/// Something wrong with the input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub severity: Severity,
    pub file: Option<String>,
    /// From 1.
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub message: String,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), problems: Vec::new() }
    }
}

/// The message, then a line for each error, for hosts that cannot lay out the problems.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        for problem in self.problems.iter().filter(|problem| problem.severity == Severity::Error) {
            f.write_str("\n")?;
            if let Some(file) = &problem.file {
                f.write_str(file)?;
                problem.line.iter().chain(&problem.column).try_for_each(|number| write!(f, ":{number}"))?;
                f.write_str(": ")?;
            }
            f.write_str(&problem.message)?;
        }
        Ok(())
    }
}

/// A user's text for a message: in backticks, on one line and of bounded length.
pub fn quote(text: &str) -> String {
    const LONGEST: usize = 160;
    // Hadoop does not take a no-break space for a space, so it must not look like one.
    let visible = |c: char| match c {
        _ if c.is_control() => " ".to_owned(),
        '\u{a0}' | '\u{200b}' | '\u{202f}' | '\u{3000}' | '\u{feff}' => format!("<U+{:04X}>", u32::from(c)),
        _ => c.to_string(),
    };
    let shown: String = text.chars().take(LONGEST).map(visible).collect();
    format!("`{shown}{}`", if text.chars().nth(LONGEST).is_some() { "…" } else { "" })
}
