//! Turns a shader and the modules that it imports into one text of plain WGSL.
//!
//! Each line of that text remembers the file and line that it came from, so errors can name them.
//!
//! The syntax of imports is that of WESL, but the `wesl` crate (0.4) does not resolve them. It prints its
//! result from a syntax tree, which drops the `/* unrolled */` marks and the lines. Its source map knows
//! only declarations, so an error that naga finds could not name a line. Plain WGSL would also have to pass
//! a second parser, and a cold build would take over forty more crates and some 100 s of processor time.

mod bisect;
mod built_in;
mod check;
mod explain;
mod files;
mod items;
mod link;
mod listing;
mod path;
mod placeholders;
mod source;
mod unroll;

pub(crate) use listing::Listing;
pub use source::Wgsl;
