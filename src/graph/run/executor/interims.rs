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
    pub(super) fn must_not_keep_interims(&self, position: usize) -> bool {
        let member = &self.members[position];
        let entry = &self.control.entries[member.id.index];
        let remembers = (member.remembers() && !entry.info.joins_pieces) || member.process.history() > 0;
        entry.info.sums_up || (member.standing.leads_to_result && (entry.is_sink() || remembers))
    }

    /// Whether a member would give a result of its other inputs, were it not for an interim result.
    fn runs_without_interims(&self, position: usize, slots: &[Slot]) -> bool {
        let member = &self.members[position];
        let ports = &self.control.entries[member.id.index].ports.inputs;
        let mut required = member.inputs.iter().zip(ports).filter(|(_, port)| !port.is_optional);
        let is_other = |slot: usize| slots[slot].header().is_some() && !is_interim(&slots[slot]);
        member.standing.leads_to_result
            && required.all(|(slot, _)| slot.is_some_and(is_other))
            && member.input_slots().any(is_other)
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
        if hidden.is_empty()
            || !(self.must_not_keep_interims(position) || self.runs_without_interims(position, slots))
        {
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
