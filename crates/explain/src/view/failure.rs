//! A failure as plain text, for hosts that cannot lay out its problems.

use std::fmt;

use super::{Failure, Severity};

/// The message, then a line for each error.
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
