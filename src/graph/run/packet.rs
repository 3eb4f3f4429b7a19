//! What crosses a queue between two stages, and how it is accounted for if it goes no further.

use std::sync::Arc;

use super::control::{Control, Credit};
use super::ledger::{DropReason, Fate, Ledger, Ticket};
use super::member::Awaited;
use crate::Result;
use crate::frame::{Frame, Payload, SampleRules, Stamp};
use crate::graph::node::caught;

/// The source frames that a packet was made from.
#[derive(Clone, Default)]
pub(super) struct Trail {
    pub tickets: Vec<Arc<Ticket>>,
    /// While these live, the frames count as in flight. A packet that may wait for long gives
    /// them up, or it would starve the source of the frame that it waits for.
    pub credits: Vec<Arc<Credit>>,
    pub is_warm_up: bool,
}

impl Trail {
    pub fn mark(&self, fate: Fate) {
        self.tickets.iter().for_each(|ticket| ticket.mark(fate));
    }

    /// Makes a function that counts the frames as delivered to `node`, or else as replaced there. It holds
    /// no credits, so the source goes on meanwhile.
    pub fn settlement(&self, ledger: &Arc<Ledger>, node: usize) -> Box<dyn FnOnce(bool) + Send> {
        let (trail, ledger) = (Self { tickets: self.tickets.clone(), ..Self::default() }, ledger.clone());
        Box::new(move |is_delivered| {
            if is_delivered {
                trail.mark(Fate::Delivered);
            } else {
                ledger.count_drop(node, DropReason::Replaced);
                trail.mark(Fate::Dropped(DropReason::Replaced));
            }
        })
    }

    /// Adds another input's trail. Shared entries stay single, or each diamond would double them.
    pub fn merge(&mut self, other: &Self) {
        fn add_new<T>(list: &mut Vec<Arc<T>>, others: &[Arc<T>]) {
            for other in others {
                if !list.iter().any(|known| Arc::ptr_eq(known, other)) {
                    list.push(other.clone());
                }
            }
        }
        add_new(&mut self.tickets, &other.tickets);
        add_new(&mut self.credits, &other.credits);
    }
}

#[derive(Clone)]
pub(super) enum Body {
    Frame(Frame<Payload>),
    /// The last frame again, computed with new parameters.
    Repeat(Frame<Payload>),
    /// There is no frame with this stamp.
    Skip,
    /// There are no more frames in this epoch. The stamp has the number that the next would have had.
    End,
}

#[derive(Clone)]
pub(super) struct Packet {
    pub stamp: Stamp,
    /// No more parts of this index follow.
    pub is_last_part: bool,
    pub body: Body,
    pub trail: Trail,
}

impl Packet {
    pub fn new(stamp: Stamp, is_last_part: bool, body: Body) -> Self {
        Self { stamp, is_last_part, body, trail: Trail::default() }
    }

    /// Makes the end of a stream that has so many `frames`, counted from its start and with any that were dropped.
    pub fn end(epoch: u64, frames: u64) -> Self {
        Self::new(Stamp { epoch, index: frames, ..Stamp::default() }, true, Body::End)
    }

    pub fn set_epoch(&mut self, epoch: u64) {
        self.stamp.epoch = epoch;
        if let Body::Frame(frame) = &mut self.body {
            frame.stamp.epoch = epoch;
        }
    }

    /// Gives the newest frame number of which no part can follow this packet.
    pub fn passed_index(&self) -> Option<u64> {
        self.stamp.index.checked_sub((!self.is_last_part).into())
    }

    /// Estimates the memory that the packet holds while it waits.
    pub fn weight(&self) -> usize {
        self.frame().map_or(0, |frame| frame.byte_size()).saturating_add(size_of::<Self>())
    }

    /// Waits for a value that a node is still reading back from the GPU.
    pub fn resolve(&mut self) -> Result<()> {
        if let Body::Frame(frame) = &mut self.body
            && let Some(awaited) = Awaited::of(frame)
        {
            frame.data = awaited.value()?;
        }
        Ok(())
    }

    /// Puts the samples of an earlier block before those of this one.
    pub fn prepend(&mut self, mut earlier: Self, rules: &SampleRules) -> Result<()> {
        earlier.resolve().and_then(|()| self.resolve())?;
        if let (Body::Frame(mut earlier), Body::Frame(later)) = (earlier.body, &mut self.body) {
            rules.append(&mut earlier.data, &later.data)?;
            later.data = earlier.data;
        }
        Ok(())
    }

    pub fn frame(&self) -> Option<&Frame<Payload>> {
        match &self.body {
            Body::Frame(frame) => Some(frame),
            _ => None,
        }
    }
}

impl Control {
    /// Puts the samples of a block that waits at `node` into the next block. If that fails, so does the run.
    pub fn merge(&self, earlier: Packet, later: &mut Packet, rules: &SampleRules, node: usize) {
        self.count_merged(&earlier.trail, node);
        if let Err(error) = caught(|| later.prepend(earlier, rules)) {
            self.fail(error.in_node(&self.entries[node].name, None));
            later.body = Body::Skip;
        }
    }

    /// Accounts for a block whose samples went on in a later one. Side values have no account.
    pub fn count_merged(&self, trail: &Trail, node: usize) {
        if !trail.tickets.is_empty() {
            self.ledger.count_drop(node, DropReason::Merged);
            trail.mark(Fate::Dropped(DropReason::Merged));
        }
    }

    /// Accounts for a packet that `node` will not process.
    pub fn discard(&self, packet: &Packet, node: usize, reason: DropReason) {
        if packet.frame().is_some() {
            self.ledger.count_drop(node, reason);
            packet.trail.mark(Fate::Dropped(reason));
        }
    }
}
