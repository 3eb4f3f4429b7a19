//! Runs a stage's nodes, in order, for one tick.
//!
//! Nodes whose plans make their outputs only describe those as they are passed. Their work is
//! recorded, fused, when a node with code of its own needs it or the tick ends.

mod group_size;
mod interims;
mod own_code;
mod pieces;
mod ranges;
mod replay;
mod saturation;
mod summing;
mod tape;
mod tuning;

use std::sync::Arc;
use std::time::Instant;

pub(super) use group_size::GroupSize;
pub(super) use tape::Tape;

use super::control::Control;
use super::inbox::Tick;
use super::kernels::{Batch, Demand, Turn};
use super::ledger::{DropReason, Fate};
use super::member::{Awaited, Member, Phase, Slot};
use super::section_gpu::SectionGpu;
use crate::frame::{Frame, Payload, Stamp};
use crate::graph::node::{Arrival, Device};
use crate::{Error, Result};

/// A delayed connection: a slot that shows what another had for the frame before.
pub(super) struct Delay {
    pub from: usize,
    pub slot: usize,
    pub before: Option<Frame<Payload>>,
    pub now: Option<Frame<Payload>>,
}

/// The nodes of one stage. Its slots are the stage's inlets, then its members' outputs, then its delays.
pub(super) struct Executor {
    pub members: Vec<Member>,
    pub delays: Vec<Delay>,
    pub demands: Vec<Demand>,
    pub gpu: SectionGpu,
    pub control: Arc<Control>,
    pub is_fusing: bool,
    /// A view in this stage must not slow its frames down; see `Inlet::keeps_pace`.
    pub keeps_pace: bool,
    pub group_size: GroupSize,
    pub batches: Vec<Batch>,
    pub watch: ranges::Watch,
    pub tape: Tape,
    pub epoch: u64,
    pub is_finished: bool,
}

/// One tick's results, by slot.
pub(super) struct Outcome {
    pub slots: Vec<Slot>,
    /// On a repeat, whether each slot was made again.
    pub is_fresh: Vec<bool>,
    /// Every frame of the outputs that may send several, in order.
    pub parts: Vec<(usize, Frame<Payload>)>,
}

/// Why the members are passed.
#[derive(Clone, Copy)]
enum Pass<'a> {
    /// They are planned and compiled, and nothing is run.
    Check,
    Run(&'a Tick),
    /// The members that are marked take an earlier frame again, only to rebuild what they keep.
    Replay(Stamp, &'a [bool]),
}

impl<'a> Pass<'a> {
    fn stamp(self) -> Option<Stamp> {
        match self {
            Self::Check => None,
            Self::Run(tick) => Some(tick.stamp),
            Self::Replay(stamp, _) => Some(stamp),
        }
    }

    /// The tick, if it is a new frame, which the report counts.
    fn counted(self) -> Option<&'a Tick> {
        match self {
            Self::Run(tick) if tick.repeat.is_none() => Some(tick),
            _ => None,
        }
    }
}

impl Executor {
    /// Plans and compiles as far as the inlets' specs allow, and gives every slot's spec.
    pub fn check(&mut self, inlets: Vec<Slot>) -> Result<Vec<Slot>> {
        Ok(self.pass(inlets, Pass::Check)?.slots)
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
            && self.members.iter().all(Member::is_computed)
    }

    pub fn submit(&mut self, first: &Tick) -> Result<()> {
        self.gpu
            .submit()
            .and_then(|()| self.check_ranges(false))
            .map_err(|error| self.blame(error, Some(first)))?;
        self.group_size.note_submission();
        Ok(())
    }

    /// Names the stage's first node, if the error names none.
    fn blame(&self, error: Error, tick: Option<&Tick>) -> Error {
        error.in_node(&self.members[0].name, tick.map(|tick| tick.stamp.index))
    }

    /// Does `work` with the run's device as the current one, so that the nodes' arrays go there.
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
        // The frames of a tick that failed were never submitted.
        self.watch.forget_unsubmitted();
        if let Err(error) = self.gpu.finish().and_then(|()| self.check_ranges(true)) {
            self.control.fail(self.blame(error, None));
        }
        for member in &mut self.members {
            member.sent.clear();
            let has_failed = self.control.state().has_failed;
            let planned = member.planned.as_ref().filter(|_| !has_failed);
            let results = planned.map_or(Ok(()), |planned| member.memory.check_results(planned));
            if let Err(error) = member.process.finish(has_failed).and(results) {
                self.control.fail(error.in_node(&member.name, None));
            }
            member.forget();
        }
        self.tape.clear();
    }

    fn follow_epoch(&mut self, epoch: u64) -> Result<()> {
        if std::mem::replace(&mut self.epoch, epoch) == epoch {
            return Ok(());
        }
        self.delays.iter_mut().for_each(|delay| (delay.before, delay.now) = (None, None));
        self.tape.clear();
        self.members.iter_mut().try_for_each(|member| {
            member.forget();
            member.process.reset().map_err(|error| error.in_node(&member.name, None))
        })
    }

    fn run_tick(&mut self, tick: &Tick) -> Result<Outcome> {
        if self.is_finished {
            return Err(Error::Ended);
        }
        if tick.repeat.is_some() {
            self.rebuild_state(tick)?;
        } else {
            self.delays.iter_mut().for_each(|delay| delay.before = delay.now.take().or(delay.before.take()));
        }
        if self.cuts_pieces() { self.run_pieces(tick) } else { self.run_once(tick) }
    }

    /// Passes the members once, for a frame or for one of its pieces.
    fn run_once(&mut self, tick: &Tick) -> Result<Outcome> {
        let outcome = self.pass(slots_of(&tick.inputs), Pass::Run(tick))?;
        self.note_inputs(tick);
        self.watch_ranges(&outcome.slots);
        self.delays.iter_mut().for_each(|delay| delay.now = outcome.slots[delay.from].ready().cloned());
        let firsts =
            outcome.slots.iter().enumerate().filter_map(|(slot, value)| Some((slot, value.ready()?)));
        for (slot, frame) in firsts.chain(outcome.parts.iter().map(|(slot, frame)| (*slot, frame))) {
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

    fn pass(&mut self, slots: Vec<Slot>, pass: Pass) -> Result<Outcome> {
        self.on_gpu(|this| this.visit_all(slots, pass))
    }

    fn visit_all(&mut self, mut slots: Vec<Slot>, pass: Pass) -> Result<Outcome> {
        slots.resize(self.demands.len(), Slot::Empty);
        for delay in &self.delays {
            slots[delay.slot] = match pass {
                Pass::Check => Slot::Unknown,
                _ => delay.before.clone().map_or(Slot::Empty, Slot::Ready),
            };
        }
        let changed = if let Pass::Run(tick) = pass { tick.repeat.clone() } else { None };
        let mut is_fresh = changed.clone().unwrap_or_default();
        is_fresh.resize(slots.len(), changed.is_none());
        let mut outcome = Outcome { slots, is_fresh, parts: Vec::new() };
        let mut pending = Vec::new();
        for position in 0..self.members.len() {
            if !matches!(pass, Pass::Replay(_, is_replayed) if !is_replayed[position]) {
                let visited = self.visit_without_interims(position, pass, &mut outcome, &mut pending);
                visited.map_err(|error| error.in_node(&self.members[position].name, None))?;
            }
        }
        self.record(&mut pending, &mut outcome.slots, pass)?;
        Ok(outcome)
    }

    fn visit(
        &mut self,
        position: usize,
        pass: Pass,
        outcome: &mut Outcome,
        pending: &mut Vec<Turn>,
    ) -> Result<()> {
        let (slots, member) = (&mut outcome.slots, &mut self.members[position]);
        let is_stale = !matches!(pass, Pass::Replay(..)) && std::mem::take(&mut member.is_stale);
        let is_fresh = is_stale || member.input_slots().any(|slot| outcome.is_fresh[slot]);
        outcome.is_fresh[member.outputs.clone()].fill(is_fresh);
        self.await_read_backs(position, pass, slots, pending)?;
        let Some(mut header) = self.prepare(position, pass, slots)? else {
            return self.sum_up_without_frame(position, pass, outcome, pending);
        };
        if self.take_ranges(position, pass, slots, pending)? {
            let Some(replanned) = self.prepare(position, pass, slots)? else { return Ok(()) };
            header = replanned;
        }
        if self.members[position].is_computed() {
            self.members[position].turn_to_piece(&header);
            self.members[position].note_validity(&mut header, pass.counted().is_some());
            pending.push((position, self.promise(position, pass, slots, header)?));
            return Ok(());
        }
        self.record(pending, slots, pass)?;
        let Pass::Run(tick) = pass else {
            self.members[position].declare(slots, &header);
            return Ok(());
        };
        if is_fresh {
            self.process(position, tick, slots, header)?;
        }
        self.pass_on(position, outcome);
        Ok(())
    }

    /// Puts what a member's own code has sent into its slots.
    fn pass_on(&self, position: usize, outcome: &mut Outcome) {
        let member = &self.members[position];
        for (slot, frame) in member.sent.iter().rev() {
            outcome.slots[*slot] = Slot::Ready(frame.clone());
        }
        if self.control.entries[member.id.index].info.emits_many {
            outcome.parts.extend(member.sent.iter().cloned());
        }
    }

    /// Puts the values of read-backs into a member's input slots.
    ///
    /// Those from other stages are done by now. One from this stage makes it wait for the GPU, which
    /// happens only if the plan did not have that read-back when the graph was split into stages.
    fn await_read_backs(
        &mut self,
        position: usize,
        pass: Pass,
        slots: &mut [Slot],
        pending: &mut Vec<Turn>,
    ) -> Result<()> {
        for input in 0..self.members[position].inputs.len() {
            let Some(slot) = self.members[position].inputs[input] else { continue };
            if matches!(slots[slot], Slot::Promised(_)) {
                self.record(pending, slots, pass)?;
            }
            if let Slot::Ready(frame) = &mut slots[slot]
                && let Some(awaited) = Awaited::of(frame)
            {
                if !awaited.is_done() {
                    self.gpu.submit()?;
                }
                frame.data = awaited.value()?;
            }
        }
        Ok(())
    }

    /// Plans a member for what its input slots hold, and gives its outputs' header. A member that lacks an
    /// input gets none.
    fn prepare(&mut self, position: usize, pass: Pass, slots: &mut [Slot]) -> Result<Option<Frame<()>>> {
        let member = &mut self.members[position];
        let (node, inputs) = (member.id.index, member.inputs.clone());
        let arrival =
            if self.control.entries[node].info.reports_places { Slot::placed_arrival } else { Slot::arrival };
        let arrivals = inputs.iter().map(|slot| slot.map_or(Arrival::Nothing, |slot| arrival(&slots[slot])));
        let lacks_input = arrivals
            .clone()
            .zip(&self.control.entries[node].ports.inputs)
            .any(|(arrival, port)| arrival == Arrival::Nothing && !port.is_optional)
            || member.input_slots().any(|slot| matches!(slots[slot], Slot::Unknown));
        let header = member.header(slots);
        if let Some(tick) = pass.counted().filter(|_| lacks_input && header.is_some()) {
            self.control.ledger.count_drop(node, DropReason::Unmatched);
            tick.trail.mark(Fate::Dropped(DropReason::Unmatched));
        }
        let header = header.filter(|_| !lacks_input);
        let was_planned = member.planned.is_some();
        if let Some(header) = &header {
            member.note_poses(header);
            member.note_course(header);
        }
        let is_replanned = header.is_some() && member.plan_for(arrivals)?;
        if matches!(pass, Pass::Check) {
            slots[member.outputs.clone()].fill(Slot::Unknown);
        }
        let Some(mut header) = header else {
            member.sent.clear();
            return Ok(None);
        };
        header.stamp = pass.stamp().unwrap_or_default();
        for (name, value) in member.planned.iter().flat_map(|planned| &planned.fields) {
            header.metadata.insert(name, value);
        }
        for (space, matrix) in member.planned.iter().flat_map(|planned| &planned.calibrations) {
            header.metadata.calibrate(space, *matrix);
        }
        if is_replanned {
            member.check_role(&self.control.entries[node].info)?;
            self.note_new_plan(position);
            pass.counted()
                .filter(|_| !was_planned)
                .into_iter()
                .for_each(|tick| self.warm_up_late(position, tick));
        }
        Ok(Some(header))
    }

    /// Fills a planned member's output slots with what will be made, and gives its phase.
    fn promise(
        &mut self,
        position: usize,
        pass: Pass,
        slots: &mut [Slot],
        mut header: Frame<()>,
    ) -> Result<Phase> {
        let member = &mut self.members[position];
        let phase = match pass {
            Pass::Check => {
                member.declare(slots, &header);
                return Ok(Phase::default());
            }
            Pass::Run(_) if let Some(count) = member.joins() => member.join_piece(count, &mut header)?,
            Pass::Run(tick) => member.phase(tick.repeat.is_none().then_some(tick.stamp.index)),
            Pass::Replay(stamp, _) => member.phase(Some(stamp.index)),
        };
        if !phase.is_gathering {
            member.declare(slots, &header);
            for read_back in member.planned.iter().flat_map(|planned| &planned.read_backs) {
                slots[member.outputs.start + read_back.output] =
                    Slot::Promised(member.header_of(read_back.output, &header));
            }
        }
        if let Some(tick) = pass.counted() {
            let mut counts = self.control.ledger.node(member.id.index);
            counts.frames_in += u64::from(member.cuts().is_none() || tick.stamp.part == 0);
            counts.frames_out += u64::from(!phase.is_gathering);
            drop(counts);
            if phase.is_gathering && member.joins().is_none() {
                self.control.ledger.count_drop(member.id.index, DropReason::Skipped);
                tick.trail.mark(Fate::Dropped(DropReason::Skipped));
            }
        }
        Ok(phase)
    }

    /// Compiles the `pending` members' kernels if need be, and unless this is a check records them.
    fn record(&mut self, pending: &mut Vec<Turn>, slots: &mut [Slot], pass: Pass) -> Result<()> {
        let Some(&(first, _)) = pending.first() else { return Ok(()) };
        let (started, at) = (Instant::now(), self.control.ledger.clock.now());
        let batch = match self.batches.iter().position(|batch| batch.suits(pending)) {
            Some(known) => &self.batches[known],
            None => {
                let batch = Batch::compile(&self.gpu, &self.members, pending, &self.demands, self.is_fusing)?;
                self.batches.push_mut(batch)
            }
        };
        if let Some(stamp) = pass.stamp() {
            let recorded = batch.record(&mut self.gpu, &mut self.members, slots, stamp);
            let (first, elapsed) = (&self.members[first].name, started.elapsed());
            recorded.map_err(|error| error.in_node(first, None))?;
            for &(position, _) in pending.iter() {
                self.control.ledger.node(self.members[position].id.index).cpu_time +=
                    elapsed / pending.len() as u32;
            }
            if let Some(trace) = &self.control.trace {
                trace.span(&format!("record from {first}"), at, elapsed, stamp.index);
            }
        }
        pending.clear();
        Ok(())
    }
}

fn slots_of(inputs: &[Option<Frame<Payload>>]) -> Vec<Slot> {
    inputs.iter().map(|input| input.clone().map_or(Slot::Empty, Slot::Ready)).collect()
}
