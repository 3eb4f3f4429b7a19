//! Decides which steps share a dispatch.

use std::sync::Arc;

use super::piece::Argument;
use super::{Form, Piece, Scalar};

/// Bounds a kernel's size, and with it the driver's compile time.
const MAX_MEMBERS: usize = 32;

/// Where a step's input comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    /// A buffer that the caller supplies.
    Given(usize),
    /// The result of an earlier step.
    Step(usize),
}

/// One piece, applied.
pub(crate) struct Step {
    pub piece: Arc<Piece>,
    pub inputs: Vec<Operand>,
    /// The values of the piece's `params`.
    pub values: Vec<Scalar>,
    /// The caller needs this result in a buffer.
    pub is_kept: bool,
}

/// Steps that run as one dispatch.
#[derive(Default)]
pub(super) struct Group {
    /// In order; the last one's result is stored.
    pub members: Vec<usize>,
    /// The buffers that the members read.
    pub reads: Vec<Operand>,
    /// The member that brings its own entry point.
    pub entry: Option<usize>,
    /// A member reads several pixels for each one that it makes.
    gathers: bool,
}

/// Groups `steps`, in an order in which they can run. No group reads more than `max_reads` buffers
/// unless one step alone does.
pub(super) fn group(steps: &[Step], max_reads: usize, fuse: bool) -> Vec<Group> {
    let mut uses = vec![0; steps.len()];
    for operand in steps.iter().flat_map(|step| &step.inputs) {
        if let Operand::Step(producer) = operand {
            uses[*producer] += 1;
        }
    }
    let mut groups: Vec<Option<Group>> = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let mut group = Group {
            entry: matches!(step.piece.shader.form, Form::Compute(_)).then_some(index),
            gathers: (0..step.inputs.len()).any(|input| step.piece.gathers(input)),
            ..Group::default()
        };
        group.read(&step.inputs);
        for (input, &operand) in step.inputs.iter().enumerate() {
            let Operand::Step(producer) = operand else { continue };
            let is_private = fuse && uses[producer] == 1 && !steps[producer].is_kept;
            let fits = |upstream: &mut Group| {
                is_private
                    && group.may_absorb(upstream, &step.piece, input)
                    && group.reads.len() - 1 + upstream.reads.len() <= max_reads
            };
            if let Some(upstream) = groups[producer].take_if(fits) {
                group.reads.retain(|read| *read != operand);
                group.read(&upstream.reads);
                group.members.extend(upstream.members);
                group.entry = group.entry.or(upstream.entry);
                group.gathers |= upstream.gathers;
            }
        }
        group.members.push(index);
        groups.push(Some(group));
    }
    groups.into_iter().flatten().collect()
}

impl Group {
    fn read(&mut self, operands: &[Operand]) {
        for operand in operands {
            if !self.reads.contains(operand) {
                self.reads.push(*operand);
            }
        }
    }

    /// Whether `upstream` can be evaluated in place of the `consumer`'s loads of `input`.
    fn may_absorb(&self, upstream: &Self, consumer: &Piece, input: usize) -> bool {
        let is_gathered = consumer.gathers(input);
        let is_argument = consumer
            .arguments
            .iter()
            .any(|argument| matches!(argument, Argument::Input(taken, _) if *taken == input));
        let is_pointwise = !is_gathered && (is_argument || consumer.shader.form == Form::Convert);
        let suits = match upstream.entry {
            // An entry point chooses which pixels exist when, so it feeds only the same position.
            Some(_) => is_pointwise && self.entry.is_none(),
            // Gathering from a gather would multiply their loads.
            None => !(is_gathered && upstream.gathers),
        };
        suits && self.members.len() + upstream.members.len() < MAX_MEMBERS
    }
}
