//! What is wrong with an input, and where.

use std::fmt;
use std::sync::{Arc, LazyLock};

use yarnscope_view as view;

/// Ordered from the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The input cannot be read.
    Malformed,
    /// The input can be read, but Hadoop would refuse to start with it.
    Refused,
    Warning,
    Note,
}

impl Severity {
    /// The word that users see.
    pub fn name(self) -> &'static str {
        match self {
            Self::Malformed | Self::Refused => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }

    pub fn is_error(self) -> bool {
        self <= Self::Refused
    }
}

/// A place in an input. Lines and columns count from 1; 0 means that there is none to name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    /// A thin pointer, since every value of a file has a location.
    pub file: Arc<String>,
    pub line: u32,
    pub column: u32,
}

impl Default for Location {
    fn default() -> Self {
        // Each value of a built tree has this location, and must not allocate for it.
        static NO_FILE: LazyLock<Arc<String>> = LazyLock::new(Arc::default);
        Self { file: NO_FILE.clone(), line: 0, column: 0 }
    }
}

impl Location {
    /// A whole file, or something that is no file, such as `--set`.
    pub fn whole(file: &str) -> Self {
        Self { file: Arc::new(file.into()), line: 0, column: 0 }
    }

    /// The place of a line and column, both from 1, of a text that starts here. Column 0 names the whole line.
    pub fn within(&self, line: usize, column: usize) -> Self {
        let column = if column == 0 { 0 } else { self.column.saturating_sub(1) + column as u32 };
        Self { file: self.file.clone(), line: (self.line + line as u32).saturating_sub(1), column }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, self.column) {
            (0, _) => write!(f, "{}", self.file),
            (line, 0) => write!(f, "{}:{line}", self.file),
            (line, column) => write!(f, "{}:{line}:{column}", self.file),
        }
    }
}

/// Where a text cannot be read, and why.
pub type ReadError = (Location, String);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub location: Location,
    pub message: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.location.file.is_empty() {
            write!(f, "{}: ", self.location)?;
        }
        write!(f, "{}: {}", self.severity.name(), self.message)
    }
}

/// Why nothing can be run: at least one error, with every other finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError {
    pub diagnostics: Vec<Diagnostic>,
}

impl LoadError {
    /// Whether an input could not be read, as opposed to describing something that Hadoop refuses.
    pub fn is_malformed(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Malformed)
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let errors = self.diagnostics.iter().filter(|diagnostic| diagnostic.severity.is_error());
        f.write_str(&errors.map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for LoadError {}

impl From<&Diagnostic> for view::Problem {
    fn from(Diagnostic { severity, location, message, .. }: &Diagnostic) -> Self {
        Self {
            severity: match severity {
                Severity::Malformed | Severity::Refused => view::Severity::Error,
                Severity::Warning => view::Severity::Warning,
                Severity::Note => view::Severity::Note,
            },
            file: (!location.file.is_empty()).then(|| location.file.to_string()),
            line: (location.line > 0).then_some(location.line),
            column: (location.column > 0).then_some(location.column),
            message: message.clone(),
        }
    }
}

impl From<LoadError> for view::Failure {
    fn from(error: LoadError) -> Self {
        let message =
            if error.is_malformed() { "This cannot be read." } else { "Hadoop would refuse this configuration." };
        Self { message: message.into(), problems: error.diagnostics.iter().map(Into::into).collect() }
    }
}
