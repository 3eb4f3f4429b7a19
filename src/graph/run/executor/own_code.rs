//! Calls the nodes that handle each frame in `Process::process`.

use std::time::Instant;

use super::replay::{self, Novelty};
use super::{Executor, summing};
use crate::frame::{Frame, Payload};
use crate::graph::node::{Context, Delivery, Device, Interest};
use crate::graph::run::inbox::Tick;
use crate::graph::run::ledger::{DropReason, Fate};
use crate::graph::run::member::{LastFrame, Slot};
use crate::{Error, Result};

impl Executor {
    /// Calls a node's own code, and keeps what it sends.
    pub(super) fn process(
        &mut self,
        position: usize,
        tick: &Tick,
        slots: &[Slot],
        mut header: Frame<()>,
    ) -> Result<()> {
        let member = &mut self.members[position];
        let (node, control) = (member.id.index, &self.control);
        let entry = &control.entries[node];
        let novelty = replay::novelty(control, member, tick);
        if novelty == Novelty::WarmUp {
            control.ledger.count_drop(node, DropReason::WarmUp);
            tick.trail.mark(Fate::Dropped(DropReason::WarmUp));
            return Ok(());
        }
        let mut inputs: Vec<_> = member.inputs.iter().map(|slot| slots[(*slot)?].ready().cloned()).collect();
        // What the node derives from a frame's spec must show what the node has stated, and no more.
        for frame in inputs.iter_mut().flatten().filter(|_| !entry.is_sink()) {
            if let Some(image) = frame.image().filter(|image| !image.spec().is_inherited()) {
                frame.data = Payload::Image(image.viewed(image.spec().inherited()));
            }
        }
        inputs.iter_mut().flatten().filter(|_| entry.is_sink()).for_each(Frame::settle_piece);
        // The mark of an interim result would follow a frame that the application keeps into another graph.
        let is_of_interim = std::mem::take(&mut header.metadata.is_interim);
        inputs.iter_mut().flatten().for_each(|frame| frame.metadata.is_interim = false);
        let has_frame = inputs.iter().any(Option::is_some);
        let given = inputs.iter().flatten().find_map(|frame| frame.image()).cloned();
        let given = given.or_else(|| member.owed.as_ref()?.image.clone());
        if entry.takes_host_frames() {
            self.gpu.submit()?;
            inputs
                .iter()
                .flatten()
                .filter_map(|frame| frame.image())
                .try_for_each(|image| image.array().read_bytes().map(drop))?;
        }
        let (started, at) = (Instant::now(), control.ledger.clock.now());
        let is_for_view = entry.info.is_view && tick.repeat.is_none();
        let mut context = Context {
            node: member.id,
            name: member.name.clone(),
            stamp: tick.stamp,
            is_repeat: novelty == Novelty::Repeat,
            is_awaited: member.taken.iter().any(|interest| *interest != Interest::None),
            metadata: header.metadata.clone(),
            inputs,
            sent: Vec::new(),
            dropped: Vec::new(),
            delivery: is_for_view.then(|| Delivery {
                may_be_replaced: self.keeps_pace,
                settle: tick.trail.settlement(&control.ledger, node),
            }),
            summing: summing::before_frame(control, member),
            device: &mut self.gpu,
            stop: &control.stop,
            course: &control.course,
        };
        member.sent.clear();
        if has_frame || !entry.info.sums_up {
            member.process.process(&mut context)?;
        }
        if entry.info.sums_up {
            let last = LastFrame { header: header.clone(), image: given.clone() };
            summing::after_frame(control, member, &mut context, tick, last)?;
        }
        let Context { sent, mut metadata, dropped, delivery, summing, .. } = context;
        // A piece stays one, even if the node has replaced its metadata. A sum of pieces is none.
        metadata.piece = header.metadata.piece.clone().filter(|_| !entry.info.sums_up);
        metadata.is_interim = summing.is_interim || (is_of_interim && !entry.watches());
        let view_settles_it = is_for_view && delivery.is_none();
        control.ledger.count_losses(node, &dropped, false);
        if !entry.info.emits_many
            && sent
                .iter()
                .enumerate()
                .any(|(index, (output, _))| sent[..index].iter().any(|(earlier, _)| earlier == output))
        {
            return Err(Error::contract(
                "it sent two frames on one output; add `emits_many` to its description",
            ));
        }
        for value in sent {
            let slot = member.outputs.start + value.0;
            let frame =
                member.result(value, &metadata, &header, given.as_ref(), entry.takes_host_frames())?;
            member.sent.push((slot, frame));
        }
        let mut counts = control.ledger.node(node);
        counts.cpu_time += started.elapsed();
        if novelty == Novelty::New {
            counts.frames_in += u64::from(has_frame);
            counts.frames_out +=
                if entry.info.emits_many { member.sent.len() } else { member.sent.len().min(1) } as u64;
            drop(counts);
            if entry.info.sums_up {
                if has_frame {
                    summing::count(control, member, summing, tick);
                }
            } else if entry.is_sink() && !view_settles_it {
                tick.trail.mark(Fate::Delivered);
            } else if !entry.is_sink() && member.sent.is_empty() {
                control.ledger.count_drop(node, DropReason::Skipped);
                tick.trail.mark(Fate::Dropped(DropReason::Skipped));
            }
        }
        control
            .trace
            .iter()
            .for_each(|trace| trace.span(&entry.name, at, started.elapsed(), tick.stamp.index));
        Ok(())
    }
}
