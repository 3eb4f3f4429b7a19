//! The built-in nodes, compiled as a user's crate. It builds only while they need nothing private.

#![allow(dead_code, unused_imports, reason = "nothing here is called")]

use cineflow::*;

#[path = "../../src/nodes/mod.rs"]
mod nodes;
