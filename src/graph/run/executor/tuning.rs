//! Changes of parameters and plans, and how the nodes' state follows them.

use super::{Executor, Pass, slots_of};
use crate::Result;
use crate::frame::Value;
use crate::graph::node::{Arrival, Device};
use crate::graph::run::inbox::Tick;
use crate::graph::run::member::Member;

impl Executor {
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
            self.batches.retain(|batch| !batch.has(position));
            if let Err(error) = outcome {
                let member = &mut self.members[position];
                member.process.set(name, &old_value)?;
                // Planning again undoes what the refused plan left in the node.
                member.planned = None;
                self.on_gpu(|this| this.members[position].plan_for(old_plan.arrivals.into_iter()))?;
                return Err(error);
            }
        }
        self.members[position].is_stale = true;
        (position..self.members.len()).for_each(|later| self.publish_warm_up(later));
        Ok(())
    }

    /// Plans the later members for what the one at `position` now sends, so that a value which one of
    /// them cannot take is refused too.
    fn plan_after(&mut self, position: usize) -> Result<()> {
        let mut specs = vec![None; self.demands.len()];
        for (later, member) in self.members.iter_mut().enumerate().skip(position) {
            // Only the next frame tells a node that joins pieces how they are cut.
            let planned = member.planned.as_ref().filter(|planned| planned.mosaic.is_none());
            let Some(mut arrivals) = planned.map(|planned| planned.arrivals.clone()) else {
                continue;
            };
            for (arrival, slot) in
                arrivals.iter_mut().zip(&member.inputs).filter(|(arrival, _)| **arrival != Arrival::Nothing)
            {
                *arrival = slot.and_then(|slot| specs[slot]).map_or(*arrival, Arrival::Image);
            }
            if member.plan_for(arrivals.into_iter()).map_err(|error| error.in_node(&member.name, None))? {
                self.batches.retain(|batch| !batch.has(later));
            }
            for (output, spec, _) in member.planned.iter().flat_map(|planned| &planned.outputs) {
                specs[member.outputs.start + output] = Some(*spec);
            }
        }
        Ok(())
    }

    pub(super) fn note_new_plan(&mut self, position: usize) {
        self.batches.retain(|batch| !batch.has(position));
        self.publish_warm_up(position);
    }

    fn publish_warm_up(&self, position: usize) {
        let member = &self.members[position];
        self.control.set_history(member.id.index, member.warm_up());
    }

    /// Seeks again if a seek came before the member's first plan, and so did not know what to warm it up on.
    pub(super) fn warm_up_late(&self, position: usize, tick: &Tick) {
        let control = &self.control;
        let needed = self.members[position].planned.as_ref().map_or(0, |planned| planned.warm_up());
        if needed == 0 || tick.stamp.epoch == 0 || tick.stamp.index == 0 {
            return;
        }
        control.update(|state| {
            if control.epoch() == tick.stamp.epoch && tick.stamp.index <= state.sought {
                control.begin_epoch(state, state.sought);
            }
        });
    }

    /// Puts a new frame's inputs on the tape, if any member could need them again.
    pub(super) fn note_inputs(&mut self, tick: &Tick) {
        if self.tape.max_bytes == 0 || self.cuts_pieces() || tick.repeat.is_some() {
            return;
        }
        if !self.members.iter().any(Member::remembers) {
            return self.tape.skip();
        }
        let needed = self.members.iter().map(Member::warm_up).fold(0, u64::saturating_add);
        self.tape.push((tick.stamp, tick.inputs.clone()), needed.try_into().unwrap_or(usize::MAX));
    }

    /// Before the last frame is computed again, runs the frames on the tape through the members whose state a
    /// change has outdated. That frame is then what it would be had the run started with the new parameters.
    pub(super) fn rebuild_state(&mut self, tick: &Tick) -> Result<()> {
        self.tape.correct((tick.stamp, tick.inputs.clone()));
        let Some(is_replayed) = self.members_to_replay() else { return Ok(()) };
        let mut is_whole = true;
        for (member, _) in self.members.iter_mut().zip(&is_replayed).filter(|(_, is_replayed)| **is_replayed)
        {
            is_whole &= member.fit_memory();
        }
        // A tape that is too short would make the nodes forget, unless they have had to already.
        if self.tape.frames.is_empty() || (is_whole && !self.tape.is_long_enough) {
            return Ok(());
        }
        let frames = self.tape.frames.clone();
        let were_due: Vec<bool> = self.members.iter_mut().map(|member| *member.memory.due_mut()).collect();
        for (member, _) in self.members.iter_mut().zip(&is_replayed).filter(|(_, is_replayed)| **is_replayed)
        {
            member.memory.rewind(frames.len());
        }
        for (stamp, inputs) in &frames {
            if self.control.stop.is_raised() {
                return Err(crate::Error::Ended);
            }
            self.pass(slots_of(inputs), Pass::Replay(*stamp, &is_replayed))?;
            self.gpu.submit()?;
        }
        // A frame that showed a result shows one again, even if a new rhythm would pass it over.
        self.members
            .iter_mut()
            .zip(were_due)
            .for_each(|(member, was_due)| *member.memory.due_mut() |= was_due);
        Ok(())
    }

    /// Marks the members with state that a change reaches, and all that feed them.
    ///
    /// A member cannot be replayed if it runs code of its own, takes a delayed frame or pieces, or has a state
    /// that reaches back to the start. Nor can any member after it.
    fn members_to_replay(&self) -> Option<Vec<bool>> {
        let can_be_rebuilt = |member: &Member| {
            member.planned.as_ref().is_some_and(|planned| planned.is_computed() && planned.can_be_rebuilt())
                && !member.remembers_pieces()
                && !member.input_slots().any(|slot| self.delays.iter().any(|delay| delay.slot == slot))
        };
        let mut is_changed = vec![false; self.demands.len()];
        let mut is_repeatable = vec![true; self.demands.len()];
        let mut is_replayed = Vec::new();
        for member in &self.members {
            let changes = member.is_stale || member.input_slots().any(|slot| is_changed[slot]);
            let repeats = can_be_rebuilt(member) && member.input_slots().all(|slot| is_repeatable[slot]);
            is_changed[member.outputs.clone()].fill(changes);
            is_repeatable[member.outputs.clone()].fill(repeats);
            is_replayed.push(changes && repeats && member.remembers());
        }
        let mut is_needed = vec![false; self.demands.len()];
        for (member, is_replayed) in self.members.iter().zip(&mut is_replayed).rev() {
            *is_replayed |= is_needed[member.outputs.clone()].contains(&true);
            member.input_slots().for_each(|slot| is_needed[slot] |= *is_replayed);
        }
        is_replayed.contains(&true).then_some(is_replayed)
    }
}
