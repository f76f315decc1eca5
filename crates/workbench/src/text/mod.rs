//! Changes to YAML, XML and `name=value` text that leave every other byte alone.
//!
//! Each text has been through `yarnscope_formats` first, which bounds its size, nesting and aliases.

mod allocations;
mod comments;
mod document;
mod properties;

pub use allocations::{AllocationFile, EMPTY_ALLOCATIONS};
pub use comments::without_comments;
pub use document::{Document, Path};
pub use properties::{PropertyFile, property_lines};
