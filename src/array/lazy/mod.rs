//! Records what arrays are to be, and turns that into the composer's steps when one is needed.
//!
//! A node never changes its value, so an expression keeps the values that its inputs had when it
//! was written. Generated code holds no size, stride or number; those are uniforms, so a kernel is
//! compiled once for each structure and set of types.

mod addressing;
mod elements;
mod evaluate;
mod formula;
mod launch;
mod lowering;
mod node;
#[cfg(feature = "network")]
pub(crate) mod routine;
mod wgsl;

pub(crate) use addressing::Addressing;
pub(crate) use formula::Formula;
pub(crate) use launch::{Handling, shader};
pub(crate) use lowering::Given;
pub(super) use node::{Node, Snippet};
pub(crate) use wgsl::{family, value_type, words_type};
