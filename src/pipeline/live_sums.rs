//! Keeps a live sweep whole. It cannot be had again, and its volume comes only at its end.

use std::path::Path;

use super::Pipeline;
use super::source::is_live;
use crate::graph::NodeId;
use crate::io::{buffered, holds_only_pictures};
use crate::output::check_folder;
use crate::{Error, Pace, Playback, Result};

/// No frame waits for this pace. But a view skips paced frames, where it would hold up others until they are drawn.
const AT_ONCE: Pace = Pace::Fps(1e6);
const LINK: &str = "igtl-source";
const RECONSTRUCT: &str = "reconstruct";

impl Pipeline {
    /// The sources whose playback `is_wanted`, if a node sums frames up.
    fn summed_sources(&self, is_wanted: impl Fn(&Playback) -> bool) -> Vec<NodeId> {
        let nodes = || self.nodes.iter().map(|made| made.node);
        let sums_up = nodes().any(|node| self.graph.info(node).sums_up);
        nodes()
            .filter(|node| sums_up && self.graph.playback(*node).is_some_and(|own| is_wanted(&own)))
            .collect()
    }

    /// Has a link's frames wait for a busy graph, as each that is dropped leaves a gap in a sum.
    pub(super) fn buffer_summed_links(&mut self) {
        for source in self.summed_sources(|playback| playback.is_live) {
            if let Some(playback) =
                self.graph.playback(source).filter(|_| self.graph.info(source).name() == LINK)
            {
                self.graph.set_playback(source, buffered(playback).pace(AT_ONCE));
            }
        }
    }

    /// Refuses a file that would else be refused only when the sweep is over.
    pub(super) fn check_file_for_live_sum(&self, file: &Path) -> Result<()> {
        if self.summed_sources(is_live).is_empty() {
            return Ok(());
        }
        if self.graph.info(self.output()?.node).name() == RECONSTRUCT && holds_only_pictures(file) {
            return Err(Error::file(
                file,
                "this kind of file holds pictures, not volumes; write .mha, .nrrd or .nii, or add `reslice`, `project` or `render-volume`",
            ));
        }
        check_folder(file)
    }
}
