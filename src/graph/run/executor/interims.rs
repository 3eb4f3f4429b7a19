//! Keeps the interim results of a sum from the nodes through which they would change a result.
//!
//! So a sink that does not watch gets the same frames, whether or not another one watches.

use super::{Executor, Outcome, Pass};
use crate::Result;
use crate::graph::run::kernels::Turn;
use crate::graph::run::ledger::DropReason;
use crate::graph::run::member::Slot;

fn is_interim(slot: &Slot) -> bool {
    slot.header().is_some_and(|header| header.metadata.is_interim)
}

impl Executor {
    /// Whether an interim result that a member took could stay in a sum, or in what a sink gets later.
    ///
    /// Nothing is known of what a node's own code keeps, so that gets one only for the sake of a watcher.
    fn may_keep_interims(&self, position: usize) -> bool {
        let member = &self.members[position];
        let info = &self.control.entries[member.id.index].info;
        let remembers = (member.remembers() && !info.joins_pieces) || member.process.history() > 0;
        let has_use = member.is_computed() || member.standing.is_watched;
        info.sums_up || (member.standing.leads_to_result && (remembers || !has_use))
    }

    /// Whether a member would run if it had only the inputs whose slots it `may_take`.
    fn would_run(&self, position: usize, may_take: impl Fn(usize) -> bool) -> bool {
        let member = &self.members[position];
        let ports = &self.control.entries[member.id.index].ports.inputs;
        let mut required = member.inputs.iter().zip(ports).filter(|(_, port)| !port.is_optional);
        required.all(|(slot, _)| slot.is_some_and(&may_take)) && member.input_slots().any(&may_take)
    }

    /// Visits a member. The interim results that it must not see are taken out of their slots meanwhile.
    pub(super) fn visit_without_interims(
        &mut self,
        position: usize,
        pass: Pass,
        outcome: &mut Outcome,
        pending: &mut Vec<Turn>,
    ) -> Result<()> {
        let (member, slots) = (&self.members[position], &mut outcome.slots);
        let is_hidden = |slot: &usize| self.control.sums_up && is_interim(&slots[*slot]);
        let (node, hidden) = (member.id.index, Vec::from_iter(member.input_slots().filter(is_hidden)));
        if hidden.is_empty() {
            return self.visit(position, pass, outcome, pending);
        }
        // Its plan tells whether it remembers, and fails now if it would fail for the final result.
        if member.planned.is_none() && self.would_run(position, |slot| slots[slot].header().is_some()) {
            self.prepare(position, pass, slots)?;
        }
        let member = &self.members[position];
        let is_other = |slot: usize| slots[slot].header().is_some() && !hidden.contains(&slot);
        let has_own_result = member.standing.leads_to_result && self.would_run(position, is_other);
        if !has_own_result && !self.may_keep_interims(position) {
            return self.visit(position, pass, outcome, pending);
        }
        if pass.counted().is_some() && hidden.len() == member.input_slots().count() {
            self.control.ledger.count_drop(node, DropReason::Replaced);
        }
        self.record(pending, slots, pass)?;
        let taken: Vec<Slot> = hidden.iter().map(|&slot| std::mem::take(&mut slots[slot])).collect();
        self.visit(position, pass, outcome, pending)?;
        self.record(pending, &mut outcome.slots, pass)?;
        // Two inputs may share a slot, which only the first has taken.
        hidden.into_iter().zip(taken).rev().for_each(|(slot, interim)| outcome.slots[slot] = interim);
        Ok(())
    }
}
