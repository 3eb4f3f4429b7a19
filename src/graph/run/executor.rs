//! Runs a stage's nodes, in order, for one tick.
//!
//! Nodes whose kernels are planned only describe their outputs as they are passed. Their work is
//! recorded, fused, when a node with code of its own needs it or the tick ends.

use std::sync::Arc;
use std::time::Instant;

use super::control::Control;
use super::depth::GroupSize;
use super::inbox::Tick;
use super::kernels::{Batch, Demand};
use super::ledger::{DropReason, Fate};
use super::member::{Member, Slot};
use super::section_gpu::SectionGpu;
use crate::frame::{Frame, Payload, Value};
use crate::graph::Context;
use crate::graph::node::{Arrival, Delivery, Device, Planned};
use crate::{Error, Result};

/// A slot that shows what another had for the frame before.
pub(super) struct Delay {
    pub from: usize,
    pub slot: usize,
    pub before: Option<Frame<Payload>>,
    pub now: Option<Frame<Payload>>,
}

/// Slots are the stage's inlets, then its members' outputs, then its delays.
pub(super) struct Executor {
    pub members: Vec<Member>,
    pub delays: Vec<Delay>,
    pub demands: Vec<Demand>,
    pub gpu: SectionGpu,
    pub control: Arc<Control>,
    pub is_fusing: bool,
    /// See `Inlet::keeps_pace`.
    pub keeps_pace: bool,
    pub group_size: GroupSize,
    pub batches: Vec<Batch>,
    pub epoch: u64,
    pub is_finished: bool,
}

/// One tick's results, by slot.
pub(super) struct Outcome {
    pub slots: Vec<Slot>,
    /// On a repeat, whether each slot was made again.
    pub is_fresh: Vec<bool>,
    /// What nodes that emit many sent after their first frame.
    pub further: Vec<(usize, Frame<Payload>)>,
}

impl Executor {
    /// Plans and compiles as far as the inlets' specs allow, and gives every slot's spec.
    pub fn check(&mut self, inlets: Vec<Slot>) -> Result<Vec<Slot>> {
        Ok(self.pass(inlets, None)?.slots)
    }

    /// The outcome's frames may leave the stage only after [`Executor::submit`].
    pub fn run(&mut self, tick: &Tick) -> Result<Outcome> {
        self.gpu.frame = Some(tick.stamp.index);
        let outcome = self.follow_epoch(tick.stamp.epoch).and_then(|()| self.run_tick(tick));
        outcome.map_err(|error| self.blame(error, Some(tick)))
    }

    /// Whether another tick may run before the `waiting` ones are submitted. A node's own code
    /// could look at what it kept from them.
    pub fn takes_another(&self, waiting: usize) -> bool {
        waiting < self.group_size.frames
            && self.gpu.may_share_submission()
            && self.members.iter().all(|member| member.planned.as_ref().is_some_and(Planned::is_computed))
    }

    pub fn submit(&mut self, first: &Tick) -> Result<()> {
        self.gpu.submit().map_err(|error| self.blame(error, Some(first)))?;
        self.group_size.note_submission();
        Ok(())
    }

    /// Names the stage's first node, if the error names none.
    fn blame(&self, error: Error, tick: Option<&Tick>) -> Error {
        error.in_node(&self.control.entries[self.members[0].id.index].name, tick.map(|tick| tick.stamp.index))
    }

    /// Sets a parameter, unless the node cannot be planned with it.
    pub fn set(&mut self, node: usize, name: &str, value: &Value) -> Result<()> {
        let Some(position) = self.members.iter().position(|member| member.id.index == node) else {
            return Ok(());
        };
        let member = &mut self.members[position];
        let old_value = member.process.set(name, value)?;
        if let Some(old_plan) = member.planned.take() {
            let arrivals = old_plan.arrivals.clone();
            let outcome = self.on_gpu(|this| {
                this.members[position].plan_for(arrivals.into_iter()).and_then(|_| this.plan_after(position))
            });
            self.batches.retain(|batch| !batch.members.contains(&position));
            if let Err(error) = outcome {
                let member = &mut self.members[position];
                member.process.set(name, &old_value)?;
                // Planning again undoes what the refused plan left in the node.
                member.planned = None;
                self.on_gpu(|this| this.members[position].plan_for(old_plan.arrivals.into_iter()))?;
                return Err(error);
            }
        }
        let member = &mut self.members[position];
        member.is_stale = true;
        self.control.set_history(node, member.process.history());
        Ok(())
    }

    /// Plans the later members for what the one at `position` now sends, so that a value which one of
    /// them cannot take is refused too.
    fn plan_after(&mut self, position: usize) -> Result<()> {
        let mut specs = vec![None; self.demands.len()];
        for (later, member) in self.members.iter_mut().enumerate().skip(position) {
            let Some(mut arrivals) = member.planned.as_ref().map(|planned| planned.arrivals.clone()) else {
                continue;
            };
            for (arrival, slot) in
                arrivals.iter_mut().zip(&member.inputs).filter(|(arrival, _)| **arrival != Arrival::Nothing)
            {
                *arrival = slot.and_then(|slot| specs[slot]).map_or(*arrival, Arrival::Image);
            }
            if member
                .plan_for(arrivals.into_iter())
                .map_err(|error| error.in_node(&self.control.entries[member.id.index].name, None))?
            {
                self.batches.retain(|batch| !batch.members.contains(&later));
            }
            for (output, spec, _) in member.planned.iter().flat_map(|planned| &planned.outputs) {
                specs[member.outputs.start + output] = Some(*spec);
            }
        }
        Ok(())
    }

    /// Arrays that nodes use go to the run's device.
    fn on_gpu<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        match self.gpu.gpu.0.get().cloned() {
            Some(gpu) => gpu.scope(|| work(self)),
            None => work(self),
        }
    }

    pub fn is_stale(&self) -> bool {
        self.members.iter().any(|member| member.is_stale)
    }

    /// Finishes every node once, even if one fails to.
    pub fn finish(&mut self) {
        if std::mem::replace(&mut self.is_finished, true) {
            return;
        }
        if let Err(error) = self.gpu.finish() {
            self.control.fail(self.blame(error, None));
        }
        for member in &mut self.members {
            member.sent.clear();
            let has_failed = self.control.state().has_failed;
            if let Err(error) = member.process.finish(has_failed) {
                self.control.fail(error.in_node(&self.control.entries[member.id.index].name, None));
            }
        }
    }

    fn follow_epoch(&mut self, epoch: u64) -> Result<()> {
        if std::mem::replace(&mut self.epoch, epoch) == epoch {
            return Ok(());
        }
        self.delays.iter_mut().for_each(|delay| (delay.before, delay.now) = (None, None));
        self.members.iter_mut().try_for_each(|member| {
            member
                .process
                .reset()
                .map_err(|error| error.in_node(&self.control.entries[member.id.index].name, None))
        })
    }

    fn run_tick(&mut self, tick: &Tick) -> Result<Outcome> {
        if self.is_finished {
            return Err(Error::Ended);
        }
        if tick.repeat.is_none() {
            self.delays.iter_mut().for_each(|delay| delay.before = delay.now.take().or(delay.before.take()));
        }
        let outcome = self.pass(
            tick.inputs.iter().map(|input| input.clone().map_or(Slot::Empty, Slot::Ready)).collect(),
            Some(tick),
        )?;
        self.delays.iter_mut().for_each(|delay| delay.now = outcome.slots[delay.from].ready().cloned());
        let firsts =
            outcome.slots.iter().enumerate().filter_map(|(slot, value)| Some((slot, value.ready()?)));
        for (slot, frame) in firsts.chain(outcome.further.iter().map(|(slot, frame)| (*slot, frame))) {
            if let Some(storage) = frame
                .image()
                .map(|image| image.storage())
                .filter(|storage| self.demands[slot].by_host && !storage.is_on_host())
            {
                self.gpu.recorder()?.download(storage)?;
            }
        }
        Ok(outcome)
    }

    /// Without a tick, nothing is run.
    fn pass(&mut self, slots: Vec<Slot>, tick: Option<&Tick>) -> Result<Outcome> {
        self.on_gpu(|this| this.visit_all(slots, tick))
    }

    fn visit_all(&mut self, mut slots: Vec<Slot>, tick: Option<&Tick>) -> Result<Outcome> {
        slots.resize(self.demands.len(), Slot::Empty);
        for delay in &self.delays {
            slots[delay.slot] = match tick {
                Some(_) => delay.before.clone().map_or(Slot::Empty, Slot::Ready),
                None => Slot::Unknown,
            };
        }
        let changed = tick.and_then(|tick| tick.repeat.clone());
        let mut is_fresh = changed.clone().unwrap_or_default();
        is_fresh.resize(slots.len(), changed.is_none());
        let mut outcome = Outcome { slots, is_fresh, further: Vec::new() };
        let mut pending = Vec::new();
        for position in 0..self.members.len() {
            let node = self.members[position].id.index;
            let visited = self.visit(position, tick, &mut outcome, &mut pending);
            visited.map_err(|error| error.in_node(&self.control.entries[node].name, None))?;
        }
        self.record(&mut pending, &mut outcome.slots, tick)?;
        Ok(outcome)
    }

    fn visit(
        &mut self,
        position: usize,
        tick: Option<&Tick>,
        outcome: &mut Outcome,
        pending: &mut Vec<usize>,
    ) -> Result<()> {
        let member = &mut self.members[position];
        let (node, slots) = (member.id.index, &mut outcome.slots);
        let entry = &self.control.entries[node];
        let is_fresh =
            std::mem::take(&mut member.is_stale) || member.input_slots().any(|slot| outcome.is_fresh[slot]);
        outcome.is_fresh[member.outputs.clone()].fill(is_fresh);
        let counted = tick.filter(|tick| tick.repeat.is_none());

        let inputs = member.inputs.clone();
        let arrivals = inputs.iter().map(|slot| slot.map_or(Arrival::Nothing, |slot| slots[slot].arrival()));
        let header = member.header(slots);
        let lacks_input = arrivals
            .clone()
            .zip(&entry.ports.inputs)
            .any(|(arrival, port)| arrival == Arrival::Nothing && !port.is_optional);
        if lacks_input
            || header.is_none()
            || member.input_slots().any(|slot| matches!(slots[slot], Slot::Unknown))
        {
            slots[member.outputs.clone()].fill(if tick.is_some() { Slot::Empty } else { Slot::Unknown });
            member.sent.clear();
            if let Some(tick) = counted.filter(|_| header.is_some()) {
                self.control.ledger.count_drop(node, DropReason::Unmatched);
                tick.trail.mark(Fate::Dropped(DropReason::Unmatched));
            }
            return Ok(());
        }
        if member.plan_for(arrivals)? {
            self.batches.retain(|batch| !batch.members.contains(&position));
        }
        let (Some(planned), Some(mut header)) = (&member.planned, header) else { return Ok(()) };
        header.stamp = tick.map(|tick| tick.stamp).unwrap_or_default();
        let is_computed = planned.is_computed();
        if tick.is_none() {
            slots[member.outputs.clone()].fill(Slot::Unknown);
        }
        for (output, spec, _) in
            planned.outputs.iter().filter(|(.., kernel)| tick.is_none() || kernel.is_some())
        {
            slots[member.outputs.start + output] = Slot::Planned(header.carrying(*spec));
        }
        if is_computed {
            pending.push(position);
            if counted.is_some() {
                let mut counts = self.control.ledger.node(node);
                counts.frames_in += 1;
                counts.frames_out += 1;
            }
            return Ok(());
        }
        self.record(pending, slots, tick)?;
        let Some(tick) = tick else { return Ok(()) };
        if is_fresh {
            self.process(position, tick, slots, header)?;
        }
        for (slot, frame) in self.members[position].sent.iter().cloned() {
            match slots[slot] {
                Slot::Empty => slots[slot] = Slot::Ready(frame),
                _ => outcome.further.push((slot, frame)),
            }
        }
        Ok(())
    }

    /// Calls a node's own code, and keeps what it sends.
    fn process(&mut self, position: usize, tick: &Tick, slots: &[Slot], header: Frame<()>) -> Result<()> {
        let member = &mut self.members[position];
        let (node, control) = (member.id.index, &self.control);
        let entry = &control.entries[node];
        if entry.is_sink() && tick.trail.is_warm_up {
            control.ledger.count_drop(node, DropReason::WarmUp);
            return Ok(());
        }
        let inputs: Vec<_> = member.inputs.iter().map(|slot| slots[(*slot)?].ready().cloned()).collect();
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
            stamp: tick.stamp,
            is_repeat: tick.repeat.is_some(),
            metadata: header.metadata,
            inputs,
            sent: Vec::new(),
            dropped: Vec::new(),
            delivery: is_for_view.then(|| Delivery {
                may_be_replaced: self.keeps_pace,
                settle: tick.trail.settlement(&control.ledger, node),
            }),
            device: &mut self.gpu,
            stop: &control.stop,
            course: &control.course,
        };
        member.sent.clear();
        member.process.process(&mut context)?;
        let Context { sent, metadata, dropped, delivery, .. } = context;
        let view_settles_it = is_for_view && delivery.is_none();
        control.ledger.count_losses(node, &dropped, false);
        if !entry.info.emits_many
            && sent
                .iter()
                .enumerate()
                .any(|(index, (output, _))| sent[..index].iter().any(|(earlier, _)| earlier == output))
        {
            return Err(Error::invalid(
                "it sent two frames on one output; add `emits_many` to its description",
            ));
        }
        member.sent.extend(sent.into_iter().map(|(output, data)| {
            (member.outputs.start + output, Frame { data, stamp: tick.stamp, metadata: metadata.clone() })
        }));
        let mut counts = control.ledger.node(node);
        counts.cpu_time += started.elapsed();
        if tick.repeat.is_none() {
            counts.frames_in += 1;
            counts.frames_out +=
                if entry.info.emits_many { member.sent.len() } else { member.sent.len().min(1) } as u64;
            drop(counts);
            if entry.is_sink() && !view_settles_it {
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

    /// Compiles the `pending` members' kernels if need be, and with a tick records them.
    fn record(&mut self, pending: &mut Vec<usize>, slots: &mut [Slot], tick: Option<&Tick>) -> Result<()> {
        let Some(&first) = pending.first() else { return Ok(()) };
        let (started, at) = (Instant::now(), self.control.ledger.clock.now());
        let name = |node: usize| &self.control.entries[node].name;
        let batch = match self.batches.iter().position(|batch| batch.members == *pending) {
            Some(known) => &self.batches[known],
            None => {
                let compiled = Batch::compile(
                    self.gpu.gpu.get()?,
                    &self.members,
                    pending,
                    &self.demands,
                    self.is_fusing,
                );
                self.batches.push_mut(compiled.map_err(|(node, error)| error.in_node(name(node), None))?)
            }
        };
        if let Some(tick) = tick {
            let first = name(self.members[first].id.index);
            batch.record(self.gpu.recorder()?, slots).map_err(|error| error.in_node(first, None))?;
            batch.groups.iter().for_each(|nodes| self.gpu.count_dispatch(nodes));
            let elapsed = started.elapsed();
            pending.iter().for_each(|&position| {
                self.control.ledger.node(self.members[position].id.index).cpu_time +=
                    elapsed / pending.len() as u32
            });
            self.control
                .trace
                .iter()
                .for_each(|trace| trace.span(&format!("record from {first}"), at, elapsed, tick.stamp.index));
        }
        pending.clear();
        Ok(())
    }
}
