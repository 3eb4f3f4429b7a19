//! Compiles the plans of consecutive nodes into one program, and records it.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::member::{Awaited, Member, Phase, Slot};
use super::section_gpu::SectionGpu;
use crate::array::frame_number_of;
use crate::frame::{Image, Payload, Stamp};
use crate::gpu::{Label, Role, Storage};
use crate::graph::node::{Arrival, Bound, Device, Finish, Interest, Place, Planned};
use crate::kernel::{Operand, Program, Step};
use crate::{Error, Result};

/// Who takes a slot's frames outside the stage's own nodes.
#[derive(Clone, Copy, Default)]
pub(super) struct Demand {
    pub by_host: bool,
    /// Another section takes them, or a window, or the next frame through a delay.
    pub by_device: bool,
}

/// A member's position in its stage, and its phase for the current frame.
pub(super) type Turn = (usize, Phase);

/// Pixels that exist before the program runs.
enum Given {
    Slot(usize),
    Storage(Arc<Storage>),
    FrameNumber,
    /// What a member kept `age` frames ago.
    Kept {
        position: usize,
        kept: usize,
        age: usize,
    },
}

/// Where a result goes that outlives the program.
enum Target {
    Slot(usize, Operand),
    Kept { position: usize, kept: usize, pixels: Operand },
    ReadBack { position: usize, index: usize, images: Vec<Operand> },
}

/// The compiled work of some members, for as long as they keep their plans and phases.
pub(super) struct Batch {
    pub turns: Vec<Turn>,
    /// The nodes in each dispatch.
    pub groups: Vec<Vec<usize>>,
    /// Members that only pass images on need no program, and so no device.
    program: Option<Program>,
    given: Vec<Given>,
    targets: Vec<Target>,
    /// For each step, whether only the host reads its result.
    is_host_only: Vec<bool>,
    has_run: Cell<bool>,
}

/// A batch while its members are being added.
#[derive(Default)]
struct Draft {
    steps: Vec<Step>,
    /// The position of the member that each step belongs to.
    owners: Vec<usize>,
    is_host_only: Vec<bool>,
    given: Vec<Given>,
    targets: Vec<Target>,
    /// The operand of each slot that the batch has met.
    slots: Vec<Option<Operand>>,
}

/// The member that is being added.
struct Scope<'a> {
    position: usize,
    phase: Phase,
    member: &'a Member,
    planned: &'a Planned,
    first_step: usize,
}

impl Draft {
    fn give(&mut self, given: Given) -> Operand {
        self.given.push(given);
        Operand::Given(self.given.len() - 1)
    }

    fn operand(&mut self, scope: &Scope, place: Place) -> Operand {
        // Until a frame has left something, the image that it starts as takes its place.
        let (kept, age, start) = match place {
            Place::Step(step) => return Operand::Step(scope.first_step + step),
            Place::Earlier { history, age } => (history, age, scope.planned.histories[history].place),
            Place::State(state) => {
                (scope.planned.histories.len() + state, 1, scope.planned.states[state].first)
            }
            Place::Input(input) if let Some(slot) = scope.member.inputs[input] => {
                let operand = self.slots[slot].unwrap_or_else(|| self.give(Given::Slot(slot)));
                return *self.slots[slot].insert(operand);
            }
            // The plan has refused these.
            Place::Input(_) | Place::Misfit => {
                return self.give(Given::Storage(Storage::on_host(vec![0u32], 4)));
            }
        };
        if scope.phase.is_empty(kept) {
            return self.operand(scope, start);
        }
        self.give(Given::Kept { position: scope.position, kept, age })
    }

    /// Has the result stored, for the host alone or also for the device.
    fn stored(&mut self, operand: Operand, by_device: bool) -> Operand {
        if let Operand::Step(step) = operand {
            let was_kept = std::mem::replace(&mut self.steps[step].is_kept, true);
            self.is_host_only[step] = !by_device && (!was_kept || self.is_host_only[step]);
        }
        operand
    }

    fn add(&mut self, scope: &Scope, demands: &[Demand]) {
        let Scope { position, member, planned, .. } = *scope;
        for kernel in &planned.kernels {
            let inputs = kernel.inputs.iter().map(|bound| match bound {
                Bound::Input(input) => self.operand(scope, Place::Input(*input)),
                Bound::Planned(place) => self.operand(scope, *place),
                Bound::Storage(storage) => self.give(Given::Storage(storage.clone())),
                Bound::FrameNumber => self.give(Given::FrameNumber),
            });
            let step = Step { call: kernel.call.clone(), inputs: inputs.collect(), is_kept: false };
            self.steps.push(step);
            self.owners.push(position);
            self.is_host_only.push(false);
        }
        for check in &planned.checks {
            self.stored(Operand::Step(scope.first_step + check), true);
        }
        let histories =
            planned.histories.iter().map(|history| Some(history.place).filter(|_| history.length > 0));
        let states =
            planned.states.iter().map(|state| Some(state.next).filter(|_| !scope.phase.is_gathering));
        for (kept, place) in
            histories.chain(states).enumerate().filter_map(|(kept, place)| Some((kept, place?)))
        {
            let pixels = self.operand(scope, place);
            self.stored(pixels, true);
            self.targets.push(Target::Kept { position, kept, pixels });
        }
        if scope.phase.is_gathering {
            return;
        }
        for (output, place) in
            planned.outputs.iter().filter_map(|(output, _, place)| Some((output, (*place)?)))
        {
            let (slot, operand) = (member.outputs.start + output, self.operand(scope, place));
            self.slots[slot] = Some(operand);
            if demands[slot].by_device || demands[slot].by_host {
                self.stored(operand, demands[slot].by_device);
                self.targets.push(Target::Slot(slot, operand));
            }
        }
        for (index, read_back) in planned.read_backs.iter().enumerate() {
            if member.taken[read_back.output] != Interest::None {
                let image = |(number, (place, _)): (usize, &(Place, _))| {
                    let operand = self.operand(scope, *place);
                    self.stored(operand, number >= read_back.fetched)
                };
                let images = read_back.images.iter().enumerate().map(image).collect();
                self.targets.push(Target::ReadBack { position, index, images });
            }
        }
    }
}

impl Batch {
    /// Errors name the member at fault.
    pub fn compile(
        gpu: &SectionGpu,
        all: &[Member],
        turns: &[Turn],
        demands: &[Demand],
        fuse: bool,
    ) -> Result<Self> {
        let mut demands = demands.to_vec();
        let is_outside = |position: &usize| turns.binary_search_by_key(position, |turn| turn.0).is_err();
        for outsider in (0..all.len()).filter(is_outside) {
            all[outsider].input_slots().for_each(|slot| demands[slot].by_device = true);
        }
        for (slot, _) in all.iter().flat_map(Member::watched_slots) {
            demands[slot].by_device = true;
        }
        let mut draft = Draft { slots: vec![None; demands.len()], ..Draft::default() };
        for &(position, phase) in turns {
            let member = &all[position];
            let Some(planned) = &member.planned else { continue };
            check_sizes(gpu, planned).map_err(|error| error.in_node(&member.name, None))?;
            draft.add(&Scope { position, phase, member, planned, first_step: draft.steps.len() }, &demands);
        }
        let Draft { steps, owners, is_host_only, given, targets, .. } = draft;
        let members = |group: &[usize]| -> Vec<&Member> {
            let positions: BTreeSet<usize> = group.iter().map(|&step| owners[step]).collect();
            positions.into_iter().map(|position| &all[position]).collect()
        };
        let compile = || {
            let label = |group: &[usize]| {
                Label::from(Vec::from_iter(members(group).iter().map(|member| &*member.name)).join(" + "))
            };
            Program::new(gpu.gpu.get()?, &steps, fuse, label)
                .map_err(|(step, error)| error.in_node(&all[owners[step]].name, None))
        };
        let program = steps.iter().any(|step| step.is_kept).then(compile).transpose()?;
        let nodes = |group: &[usize]| members(group).iter().map(|member| member.id.index).collect();
        let groups = program.iter().flat_map(Program::groups).map(nodes).collect();
        Ok(Self {
            turns: turns.to_vec(),
            groups,
            program,
            given,
            targets,
            is_host_only,
            has_run: Cell::new(false),
        })
    }

    pub fn has(&self, position: usize) -> bool {
        self.turns.iter().any(|turn| turn.0 == position)
    }

    /// Records the dispatches, and hands their results to the slots and memories that want them.
    pub fn record(
        &self,
        gpu: &mut SectionGpu,
        members: &mut [Member],
        slots: &mut [Slot],
        stamp: Stamp,
    ) -> Result<()> {
        let missing = || Error::device("a kernel's input is missing");
        let storage = |given: &Given| match *given {
            Given::Storage(ref storage) => Some(storage.clone()),
            Given::FrameNumber => Some(frame_number_of(stamp.index, stamp.part)),
            Given::Slot(slot) => Some(slots[slot].ready()?.image()?.storage().clone()),
            Given::Kept { position, kept, age } => members[position].memory.earlier(kept, age).cloned(),
        };
        let given: Vec<_> = self.given.iter().map(storage).collect::<Option<_>>().ok_or_else(missing)?;
        let mut results = Vec::new();
        if let Some(program) = &self.program {
            if !self.has_run.replace(true) {
                gpu.skip_timing();
            }
            let recorder = gpu.recorder()?;
            // Where memory is unified, a kernel writes where the host will read.
            let is_unified = recorder.gpu().0.unified;
            let role = |step: usize| {
                if self.is_host_only[step] && is_unified { Role::Download } else { Role::Device }
            };
            results = program.record(recorder, &given, role)?;
            self.groups.iter().for_each(|nodes| gpu.count_dispatch(nodes));
        }
        let pixels_of = |operand: &Operand| match *operand {
            Operand::Given(index) => Ok(given[index].clone()),
            Operand::Step(step) => results[step].clone().ok_or_else(missing),
        };
        for target in &self.targets {
            match *target {
                Target::Slot(slot, ref operand) => {
                    if let Slot::Planned(frame) = &slots[slot] {
                        let image = Image::from_storage(frame.data, pixels_of(operand)?);
                        slots[slot] = Slot::Ready(frame.carrying(Payload::Image(image)));
                    }
                }
                Target::Kept { position, kept, ref pixels } => {
                    members[position].memory.leave(kept, pixels_of(pixels)?)
                }
                Target::ReadBack { position, index, ref images } => {
                    let images = images.iter().map(pixels_of).collect::<Result<_>>()?;
                    start_read_back(gpu, &members[position], index, images, slots)?;
                }
            }
        }
        Ok(())
    }
}

fn check_sizes(gpu: &SectionGpu, planned: &Planned) -> Result<()> {
    planned.kernels.iter().try_for_each(|kernel| {
        let frames = kernel.inputs.iter().filter_map(|bound| match bound {
            Bound::Input(input) if let Arrival::Image(spec) = planned.arrivals[*input] => Some(spec.bytes()),
            _ => None,
        });
        gpu.gpu.get()?.check_fits(frames.fold(kernel.call.bytes(), usize::max))
    })
}

/// Sends a read-back's images toward the host, and fills its slot with the promise of its value.
fn start_read_back(
    gpu: &mut SectionGpu,
    member: &Member,
    index: usize,
    pixels: Vec<Arc<Storage>>,
    slots: &mut [Slot],
) -> Result<()> {
    let Some(read_back) = member.planned.as_ref().map(|planned| &planned.read_backs[index]) else {
        return Ok(());
    };
    for storage in pixels[..read_back.fetched].iter().filter(|storage| !storage.is_on_host()) {
        gpu.recorder()?.download(storage)?;
    }
    let images =
        read_back.images.iter().zip(pixels).map(|((_, spec), pixels)| Image::from_storage(*spec, pixels));
    let (finish, declared) = (
        read_back.finish.clone(),
        member
            .planned
            .as_ref()
            .and_then(|planned| planned.meaning(read_back.output))
            .map(|meaning| meaning.spec),
    );
    // The graph has completed the declared spec with all that the node did not say.
    let finish: Finish = match declared {
        None => finish,
        Some(spec) => Arc::new(move |images| match finish(images)? {
            Payload::Image(image) if image.spec().layout() == spec.layout() => {
                Ok(Payload::Image(image.viewed(spec)))
            }
            other => Ok(other),
        }),
    };
    let value = Awaited::payload(member.name.clone(), gpu.gpu.0.get().cloned(), images.collect(), finish);
    let slot = &mut slots[member.outputs.start + read_back.output];
    if let Slot::Promised(header) = slot {
        *slot = Slot::Ready(header.carrying(value));
    }
    Ok(())
}
