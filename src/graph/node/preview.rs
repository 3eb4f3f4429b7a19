//! What a recording tells of its frames before they come.

use std::sync::Arc;

use super::{AnySource, Playback};
use crate::Result;
use crate::frame::Metadata;

/// The poses of a longer recording are not gathered. Those of so many frames take some hundred megabytes.
const MAX_FRAMES: u64 = 1 << 17;

/// The recording that a node's frames are made from. See [`Plan::preview`](super::Plan::preview).
#[derive(Clone, Debug)]
pub struct Preview {
    frames: u64,
    metadata: Arc<[Metadata]>,
}

impl Preview {
    /// Gives `None` unless the source is a recording.
    pub(crate) fn of(source: &dyn AnySource, playback: Playback) -> Result<Option<Self>> {
        let length = playback.length.filter(|_| playback.is_seekable());
        let Some(frames) = length.map(|length| length.min(playback.limit.unwrap_or(u64::MAX)).max(1)) else {
            return Ok(None);
        };
        let mut all = Vec::new();
        for index in (0..frames).take_while(|_| frames <= MAX_FRAMES) {
            let Some(mut metadata) = source.preview(index)? else { break };
            metadata.remove(|name| !name.ends_with("Transform") && !name.ends_with("Status"));
            all.push(metadata);
        }
        let metadata = if all.len() as u64 == frames { all.into() } else { Arc::default() };
        Ok(Some(Self { frames, metadata }))
    }

    /// How many of its frames are played. If it loops, a frame's place in it is its index modulo this.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// The poses and the validity of each frame as the source sends it, before any node has changed them.
    ///
    /// It is empty if the source cannot tell them, or has over 131,072 frames.
    pub fn metadata(&self) -> &[Metadata] {
        &self.metadata
    }
}
