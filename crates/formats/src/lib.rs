//! Internal to yarnscope: reads a scenario, and Hadoop's configuration inside it.
//!
//! [`load`] validates a scenario against one table of keys ([`scenario`]) and reads its properties as Hadoop does
//! ([`hadoop`]). Readers carry on after a mistake, so all are reported together. `yarnscope-import` reads every other
//! kind of source with the same modules.

pub mod document;
pub mod findings;
pub mod hadoop;
pub mod limits;
pub mod random;
pub mod scenario;
pub mod splice;
pub mod xml;
pub mod yaml;

mod amend;
mod change;
mod diagnostic;
mod load;
mod model;
mod units;

pub use amend::amended;
pub use change::*;
pub use diagnostic::*;
pub use hadoop::settings;
pub use load::load;
pub use model::*;
pub use scenario::schema;
pub use units::*;

const fn help(text: &'static str) -> &'static str {
    if cfg!(feature = "help") { text } else { "" }
}
