//! Compiles the plans of consecutive nodes into one program, and records it.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::member::{Awaited, Member, Phase, Slot};
use super::section_gpu::SectionGpu;
use super::withheld::{Recipe, TapSwitch, Withheld};
use crate::array::frame_number_of;
use crate::frame::{Image, ImageSpec, Payload, Stamp};
use crate::gpu::{Label, Role, Storage};
use crate::graph::node::{Arrival, Bound, Device, Finish, Interest, Place, Planned, ReadBack};
use crate::kernel::{Operand, Program, Step};
use crate::{Error, Result};

/// Who takes a slot's frames outside the stage's own nodes.
#[derive(Clone, Default)]
pub(super) struct Demand {
    pub by_host: bool,
    /// Another section takes them, or a window, or the next frame through a delay.
    pub by_device: bool,
    /// Viewers take them on the device too, but only while they show them.
    pub by_viewers: Vec<TapSwitch>,
}

impl Demand {
    pub fn needs_pixels(&self) -> bool {
        self.by_host || self.by_device
    }

    fn is_withheld(&self) -> bool {
        !self.needs_pixels() && !self.by_viewers.is_empty()
    }
}

/// A member's position in its stage, and its phase for the current frame.
pub(super) type Turn = (usize, Phase);

/// Pixels that exist before the program runs.
enum Given {
    Slot(usize),
    Storage(Arc<Storage>),
    FrameNumber,
    PieceNumber,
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
    Withheld(usize, Arc<Recipe>),
}

/// The compiled work of some members, for as long as they keep their plans and phases, and viewers show the same.
pub(super) struct Batch {
    turns: Vec<Turn>,
    /// The switch of each tap on its outputs, and whether that was hidden.
    taps: Vec<(TapSwitch, bool)>,
    steps: Arc<[Step]>,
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
    is_fusing: bool,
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

    /// Has a slot get the way to make its value, which `finish` gives of the `images`.
    fn withhold(&mut self, scope: &Scope, slot: usize, images: &[(Place, ImageSpec)], finish: Finish) {
        let images = images.iter().map(|&(place, spec)| (self.operand(scope, place), spec)).collect();
        let recipe = Recipe { node: scope.member.name.clone(), images, finish, is_fusing: self.is_fusing };
        self.targets.push(Target::Withheld(slot, Arc::new(recipe)));
    }

    fn add(&mut self, scope: &Scope, demands: &[Demand]) {
        let Scope { position, member, planned, .. } = *scope;
        for kernel in &planned.kernels {
            let inputs = kernel.inputs.iter().map(|bound| match bound {
                Bound::Input(input) => self.operand(scope, Place::Input(*input)),
                Bound::Planned(place) => self.operand(scope, *place),
                Bound::Storage(storage) => self.give(Given::Storage(storage.clone())),
                Bound::FrameNumber => self.give(Given::FrameNumber),
                Bound::PieceNumber => self.give(Given::PieceNumber),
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
        let moves_on = !scope.phase.is_gathering || planned.mosaic.is_some();
        let states = planned.states.iter().map(|state| Some(state.next).filter(|_| moves_on));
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
        for &(output, spec, place) in &planned.outputs {
            let Some(place) = place else { continue };
            let (slot, operand) = (member.outputs.start + output, self.operand(scope, place));
            self.slots[slot] = Some(operand);
            if demands[slot].needs_pixels() {
                self.stored(operand, demands[slot].by_device);
                self.targets.push(Target::Slot(slot, operand));
            } else if demands[slot].is_withheld() {
                let as_it_is: Finish = Arc::new(|images| Ok(Payload::Image(images[0].clone())));
                self.withhold(scope, slot, &[(place, spec)], as_it_is);
            }
        }
        for (index, read_back) in planned.read_backs.iter().enumerate() {
            let slot = member.outputs.start + read_back.output;
            if demands[slot].is_withheld() {
                self.withhold(scope, slot, &read_back.images, finish_of(planned, read_back));
            } else if member.taken[read_back.output] != Interest::None {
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
        let mut taps = Vec::new();
        for slot in turns.iter().flat_map(|&(position, _)| all[position].outputs.clone()) {
            let Demand { by_viewers, by_device, .. } = &mut demands[slot];
            for switch in by_viewers.iter() {
                let is_hidden = switch.is_hidden();
                *by_device |= !is_hidden;
                taps.push((switch.clone(), is_hidden));
            }
        }
        let mut draft = Draft { slots: vec![None; demands.len()], is_fusing: fuse, ..Draft::default() };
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
            taps,
            steps: steps.into(),
            groups,
            program,
            given,
            targets,
            is_host_only,
            has_run: Cell::new(false),
        })
    }

    /// Whether it is the work of these turns, for what viewers show now.
    pub fn suits(&self, turns: &[Turn]) -> bool {
        self.turns == turns && self.taps.iter().all(|(switch, was_hidden)| switch.is_hidden() == *was_hidden)
    }

    /// Each withheld image's share of the pixels that a frame was given, apart from those that all frames get.
    fn withheld_bytes(&self, pixels: &[Arc<Storage>]) -> usize {
        let own = self.given.iter().zip(pixels).filter(|(given, _)| !matches!(given, Given::Storage(_)));
        let withheld = self.targets.iter().filter(|target| matches!(target, Target::Withheld(..)));
        own.map(|(_, pixels)| pixels.len()).sum::<usize>() / withheld.count().max(1)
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
            Given::PieceNumber => Some(Storage::on_host(vec![stamp.part], 4)),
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
                Target::Withheld(slot, ref recipe) => {
                    if let Some(header) = slots[slot].header() {
                        let bytes = self.withheld_bytes(&given);
                        let value =
                            Withheld::payload(recipe.clone(), self.steps.clone(), given.clone(), bytes);
                        slots[slot] = Slot::Ready(header.carrying(value));
                    }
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
    let Some(planned) = &member.planned else { return Ok(()) };
    let read_back = &planned.read_backs[index];
    for storage in pixels[..read_back.fetched].iter().filter(|storage| !storage.is_on_host()) {
        gpu.recorder()?.download(storage)?;
    }
    let images =
        read_back.images.iter().zip(pixels).map(|((_, spec), pixels)| Image::from_storage(*spec, pixels));
    let finish = finish_of(planned, read_back);
    let value = Awaited::new(member.name.clone(), gpu.gpu.0.get().cloned(), images.collect(), finish);
    if planned.read_back_threads > 1 {
        gpu.early.add(&value, planned.read_back_threads);
    }
    let slot = &mut slots[member.outputs.start + read_back.output];
    if let Slot::Promised(header) = slot {
        *slot = Slot::Ready(header.carrying(value.into_payload()));
    }
    Ok(())
}

/// A read-back's code. Its image gets the declared spec, which the graph has completed with all that the node did not say.
fn finish_of(planned: &Planned, read_back: &ReadBack) -> Finish {
    let finish = read_back.finish.clone();
    let Some(spec) = planned.meaning(read_back.output).map(|meaning| meaning.spec) else { return finish };
    Arc::new(move |images| match finish(images)? {
        Payload::Image(image) if image.spec().layout() == spec.layout() => {
            Ok(Payload::Image(image.viewed(spec)))
        }
        other => Ok(other),
    })
}
