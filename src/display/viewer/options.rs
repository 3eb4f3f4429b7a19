//! What a viewer's window is told before it opens.

use std::path::{Path, PathBuf};

use crate::display::View;
use crate::graph::NodeId;
use crate::{Result, Value};

#[derive(Clone, Debug)]
pub(super) struct Options {
    pub title: String,
    pub size: Option<[u32; 2]>,
    pub closes_at_end: bool,
    /// Where screenshots, recordings and saved pipelines go.
    pub folder: PathBuf,
}

/// What the user has changed.
pub(crate) struct Tuned<'a> {
    pub parameters: &'a [(NodeId, String, Value)],
    pub views: &'a [View],
}

/// Writes a pipeline file.
pub(crate) type Save = Box<dyn Fn(&Path, &Tuned) -> Result<()> + Send>;
