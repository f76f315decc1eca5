//! Internal to yarnscope: scenarios and Hadoop's files, in and out.
//!
//! [`load`] recognises each source (`inputs`), writes a scenario for whatever is not one yet
//! (`import`), validates it against one table of keys (`scenario`) and reads the properties as
//! Hadoop does (`hadoop`, `fair`). Readers carry on after a mistake, so all are reported together.

pub mod limits;

mod change;
mod diagnostic;
mod document;
mod fair;
mod hadoop;
#[cfg(feature = "import")]
mod import;
mod inputs;
mod load;
mod model;
mod report;
mod scenario;
mod tree;
mod units;
mod xml;
mod yaml;

pub use change::*;
pub use diagnostic::*;
pub use hadoop::settings;
#[cfg(feature = "import")]
pub use import::write::write_scenario;
#[cfg(feature = "import")]
pub use import::{MADE_UP_WORKLOAD, name_and_value};
#[cfg(feature = "import")]
pub use load::load_replacing;
pub use load::{check, load};
pub use model::*;
pub use scenario::schema;
pub use units::*;
