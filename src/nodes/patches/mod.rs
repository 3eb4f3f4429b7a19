//! Nodes that cut a large frame into pieces, and that put the pieces together again.

mod cut;
mod stitch;

pub use cut::Patches;
pub use stitch::Stitch;
