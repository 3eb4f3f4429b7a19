//! Decides which steps share a dispatch.

use std::sync::Arc;

use super::access;
use super::layout::Layout;
use super::piece::Piece;
use super::shader::{Form, Reach, Scalar};

/// Bounds a kernel's size, and with it the driver's compile time.
const MAX_MEMBERS: usize = 32;

/// Where a step's input comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    /// A buffer that the caller supplies.
    Given(usize),
    /// The result of an earlier step.
    Step(usize),
}

/// A piece with all that may differ from one use to the next without new code.
#[derive(Clone)]
pub(crate) struct Call {
    pub piece: Arc<Piece>,
    /// The values of the piece's `params`.
    pub values: Vec<Scalar>,
    /// How many pixels it makes.
    pub pixels: usize,
    /// The bytes in each input. A generated piece knows no sizes, so whoever gives it its inputs sets these.
    pub input_bytes: Vec<usize>,
    /// The workgroups that its entry point runs on, if it has one.
    pub workgroups: [u32; 3],
    /// Nothing else holds the buffer that is given as its [`Reach::Initial`] input.
    pub may_overwrite: bool,
}

impl Call {
    pub fn is_remap(&self) -> bool {
        self.piece.shader.form == super::Form::Remap
    }

    /// Whether it reads some input at about one other pixel for each that it makes.
    pub fn picks_pixels(&self) -> bool {
        self.piece.reach.contains(&super::Reach::Once)
    }

    /// Whether it reads each input only at the pixel that it makes.
    pub fn stays_in_place(&self) -> bool {
        self.piece.reach.iter().all(|reach| *reach == super::Reach::Same)
    }

    pub fn bytes(&self) -> usize {
        self.pixels * self.piece.shader.output.pixel_bytes()
    }
}

/// One call, with its inputs.
pub(crate) struct Step {
    pub call: Call,
    pub inputs: Vec<Operand>,
    /// The caller needs this result in a buffer.
    pub is_kept: bool,
}

impl Step {
    pub(super) fn piece(&self) -> &Piece {
        &self.call.piece
    }

    /// Each input as this step would bind it.
    pub(super) fn reads(&self) -> impl Iterator<Item = (Read, Reach)> {
        let layouts = self.piece().shader.inputs.iter().map(|(_, layout)| layout.without_size());
        self.inputs.iter().copied().zip(layouts).zip(self.piece().reach.iter().copied())
    }
}

/// A buffer, and the pixels that it is taken to hold.
pub(super) type Read = (Operand, Layout);

/// Steps that run as one dispatch.
#[derive(Default)]
pub(super) struct Group {
    /// The group's steps, in order. The last one's result is stored.
    pub members: Vec<usize>,
    /// The buffers that the members read.
    pub reads: Vec<Read>,
    /// The member that brings its own entry point.
    pub entry: Option<usize>,
    /// What the output holds before the entry point changes parts of it.
    pub initial: Option<Operand>,
    /// A member reads several pixels for each one that it makes.
    gathers: bool,
    /// A member loops for each pixel.
    pub loops: bool,
}

/// Groups `steps`, in an order in which they can run. No group takes more than `max_bindings` bindings
/// unless one step alone does. `bindings_of` says how many a buffer takes. A step whose result nothing needs is
/// left out.
pub(super) fn group(
    steps: &[Step],
    bindings_of: impl Fn(Operand) -> usize,
    max_bindings: usize,
    fuse: bool,
) -> Vec<Group> {
    let mut uses = vec![0; steps.len()];
    for (index, step) in steps.iter().enumerate().rev() {
        let is_needed = step.is_kept || uses[index] > 0;
        for operand in step.inputs.iter().filter(|_| is_needed) {
            if let Operand::Step(producer) = operand {
                uses[*producer] += 1;
            }
        }
    }
    let mut groups: Vec<Option<Group>> = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        if !step.is_kept && uses[index] == 0 {
            groups.push(None);
            continue;
        }
        let mut group = Group {
            entry: (step.piece().shader.form == Form::Compute).then_some(index),
            gathers: step.piece().reach.contains(&Reach::Many),
            loops: step.piece().loops_for_each_pixel(),
            ..Group::default()
        };
        for (read, reach) in step.reads() {
            match reach {
                Reach::Initial => group.initial = Some(read.0),
                _ => group.read(&[read]),
            }
        }
        for (read, reach) in step.reads() {
            let Operand::Step(producer) = read.0 else { continue };
            let is_private = fuse && uses[producer] == 1 && !steps[producer].is_kept;
            let made = steps[producer].piece().shader.output.without_size();
            let fits = |upstream: &mut Group| {
                let is_readable =
                    made == read.1 || (upstream.entry.is_none() && access::can_regroup(&made, &read.1));
                let reads: usize =
                    group.reads.iter().chain(&upstream.reads).map(|read| bindings_of(read.0)).sum();
                is_private
                    && is_readable
                    && group.may_absorb(upstream, reach)
                    && reads - bindings_of(read.0) + bindings_of(Operand::Step(index)) <= max_bindings
            };
            if let Some(upstream) = groups[producer].take_if(fits) {
                group.reads.retain(|other| *other != read);
                group.read(&upstream.reads);
                group.members.extend(upstream.members);
                group.entry = group.entry.or(upstream.entry);
                group.gathers |= upstream.gathers;
                group.loops |= upstream.loops;
            }
        }
        group.members.push(index);
        groups.push(Some(group));
    }
    groups.into_iter().flatten().collect()
}

impl Group {
    fn read(&mut self, reads: &[Read]) {
        for read in reads {
            if !self.reads.contains(read) {
                self.reads.push(*read);
            }
        }
    }

    /// Whether `upstream` can be evaluated in place of loads that have this `reach`.
    fn may_absorb(&self, upstream: &Self, reach: Reach) -> bool {
        let suits = match (upstream.entry, reach) {
            (_, Reach::Stored | Reach::Initial) => false,
            // An entry point chooses which pixels exist when, so it feeds only the same position.
            (Some(_), _) => reach == Reach::Same && self.entry.is_none() && upstream.initial.is_none(),
            // Gathering from a gather would multiply their loads.
            (None, _) => !(reach == Reach::Many && upstream.gathers),
        };
        // An invocation runs one pixel's loops and no others. Fusing those would gain nothing, and some
        // drivers limit an invocation's rounds.
        let multiplies_loops = match (upstream.loops, self.loops) {
            (true, _) => self.loops || self.entry.is_some() || reach == Reach::Many,
            (false, true) => upstream.entry.is_some(),
            (false, false) => false,
        };
        suits && !multiplies_loops && self.members.len() + upstream.members.len() < MAX_MEMBERS
    }
}
