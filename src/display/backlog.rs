//! The frames that a sink has sent to the main thread, and that are not drawn yet.
//!
//! A screen shows only so many frames a second. A paced stream must not wait for it, or it would play in
//! slow motion: each refresh shows the newest frame, and those before it count as replaced. Any other
//! stream waits for each frame, so that a slow screen is felt upstream.

use std::collections::VecDeque;

use crossbeam_channel::{Receiver, Sender, bounded, select};

use crate::graph::Delivery;
use crate::{Context, Error, Result};

/// A backlog this long lets 15,000 small frames a second keep their pace on a screen of 60 Hz.
pub(super) const MAX_FRAMES: usize = 256;
const MAX_BYTES: usize = 256 << 20;

/// The account of one frame. It goes with the frame to the thread that draws, which says what became of it.
pub(super) struct Showing {
    delivery: Option<Delivery>,
    settled: Sender<()>,
}

impl Showing {
    pub fn drawn(self) {
        self.settle(true);
    }

    /// Takes the place of the frame that waits to be drawn, if one does.
    pub fn replace(self, waiting: &mut Option<Self>) {
        waiting.replace(self).into_iter().for_each(|older| older.settle(false));
    }

    fn settle(self, is_drawn: bool) {
        self.delivery.into_iter().for_each(|delivery| (delivery.settle)(is_drawn));
        let _ = self.settled.send(());
    }
}

#[derive(Default)]
pub(super) struct Backlog {
    /// For each frame, oldest first: the signal that it is settled, and its bytes.
    frames: VecDeque<(Receiver<()>, usize)>,
    /// The first frame is always waited for, because drawing it compiles shaders.
    has_started: bool,
}

impl Backlog {
    /// Calls `send` for a frame of so many `bytes`, then waits until the backlog is short enough: at most
    /// `max_frames` if the stream is paced, and else empty. Without `max_frames` it does not wait.
    pub fn add(
        &mut self,
        context: &mut Context,
        bytes: usize,
        max_frames: Option<usize>,
        send: impl FnOnce(Showing),
    ) -> Result<()> {
        let (delivery, (settled, is_settled)) = (context.delivery.take(), bounded(1));
        let has_started = std::mem::replace(&mut self.has_started, true);
        let may_go_on = has_started && delivery.as_ref().is_some_and(|delivery| delivery.may_be_replaced);
        send(Showing { delivery, settled });
        let Some(max_frames) = max_frames else { return Ok(()) };
        self.frames.retain(|(is_settled, _)| is_settled.is_empty());
        self.frames.push_back((is_settled, bytes));
        while let Some((oldest, _)) = self.take_excess(if may_go_on { max_frames } else { 0 }) {
            // If the window has closed, a stop follows.
            select! {
                recv(oldest) -> answer => answer.or_else(|_| context.stop.0.recv()).map_err(|_| Error::Ended)?,
                recv(context.stop.0) -> _ => return Err(Error::Ended),
            }
        }
        Ok(())
    }

    fn take_excess(&mut self, max_frames: usize) -> Option<(Receiver<()>, usize)> {
        let bytes: usize = self.frames.iter().map(|(_, bytes)| bytes).sum();
        let is_too_long = self.frames.len() > max_frames || bytes > MAX_BYTES;
        self.frames.pop_front_if(|_| is_too_long)
    }
}
