//! Builds a stage's executor: gives each queue, output and delay a slot, and notes who reads it.

use std::collections::{HashMap, HashSet};

use super::assembly::Assembled;
use super::depth::FRAMES_IN_FLIGHT;
use super::executor::{Delay, Executor, GroupSize, Tape};
use super::kernels::Demand;
use super::member::{Member, Memory};
use super::section_gpu::SectionGpu;
use crate::graph::PortId;
use crate::graph::entry::{input_name, output_name};
use crate::graph::node::{AnyProcess, Feed, Interest};
use crate::graph::sums::Standing;

impl Assembled {
    /// The nodes whose read-backs feed their own section, which would have to wait for the GPU.
    pub(super) fn read_backs_inside_sections(&self) -> Vec<usize> {
        let mut nodes = Vec::new();
        for members in self.first_executors().map(|executor| &executor.members) {
            let read: HashSet<usize> = members.iter().flat_map(Member::input_slots).collect();
            for member in members.iter().filter(|member| !self.entries()[member.id.index].info.ends_section) {
                let mut read_backs = member.planned.iter().flat_map(|planned| &planned.read_backs);
                if read_backs.any(|read_back| read.contains(&(member.outputs.start + read_back.output))) {
                    nodes.push(member.id.index);
                }
            }
        }
        nodes
    }

    pub(super) fn executor(&mut self, stage: usize, processes: Vec<Box<dyn AnyProcess>>) -> Executor {
        let (entries, stages) = (&self.control.entries, &self.stages);
        let nodes = &stages.stages[stage].nodes;
        let mut demands = vec![Demand::default(); stages.stages[stage].inlets.len()];
        let mut members = Vec::new();
        let mut interests = HashMap::new();
        for edge in stages.edge_into.values() {
            let interest = interests.entry(edge.from).or_insert(Interest::Viewer);
            if !edge.is_tap {
                *interest =
                    Interest::Needed(entries[edge.from.node.index].ports.outputs[edge.from.index].name);
            }
        }
        for (&node, process) in nodes.iter().zip(processes) {
            let (id, first) = (entries[node].ports.node, demands.len());
            demands.resize(first + entries[node].ports.outputs.len(), Demand::default());
            self.slot_of
                .extend((first..demands.len()).map(|slot| (PortId { node: id, index: slot - first }, slot)));
            members.push(Member {
                id,
                name: entries[node].name.as_str().into(),
                process,
                feeds: Vec::new(),
                inputs: Vec::new(),
                outputs: first..demands.len(),
                taken: (0..demands.len() - first)
                    .map(|index| {
                        interests.get(&PortId { node: id, index }).copied().unwrap_or(Interest::None)
                    })
                    .collect(),
                output_kinds: entries[node].ports.outputs.iter().map(|port| port.kind).collect(),
                planned: None,
                seen: Default::default(),
                findings: Vec::new(),
                has_told_of_clipping: false,
                has_told_of_orientations: false,
                age_of_invalid: None,
                memory: Memory::default(),
                pieces: Default::default(),
                has_new_plan: false,
                is_stale: false,
                sent: Vec::new(),
                standing: Standing::of(node, entries, stages),
                owed: None,
                has_summed: false,
                last_taken: None,
            });
        }
        let mut delays = Vec::new();
        for member in &mut members {
            for index in 0..entries[member.id.index].ports.inputs.len() {
                let edge = stages.edge_into.get(&PortId { node: member.id, index });
                member.feeds.push(edge.map(|edge| Feed {
                    output: output_name(entries, edge.from),
                    input: input_name(entries, edge.to),
                    kind: entries[edge.from.node.index].ports.outputs[edge.from.index].kind,
                    frames: self.frames_across(edge),
                    is_still: stages.is_held_still(edge),
                    preview: self.preview_across(edge),
                }));
                member.inputs.push(edge.map(|edge| {
                    let from =
                        stages.inlet_of.get(&edge.to).copied().unwrap_or_else(|| self.slot_of[&edge.from]);
                    if !edge.is_delayed {
                        return from;
                    }
                    demands[from].by_device = true;
                    demands.push(Demand::default());
                    delays.push(Delay { from, slot: demands.len() - 1, before: None, now: None });
                    demands.len() - 1
                }));
            }
        }
        for inlet in stages
            .stages
            .iter()
            .flat_map(|other| &other.inlets)
            .filter(|inlet| stages.stage_of[inlet.from.node.index] == stage)
        {
            let demand = &mut demands[self.slot_of[&inlet.from]];
            match entries[inlet.node].switches.get(inlet.to.index) {
                // A frame that is joined in place cannot be made again later.
                Some(_) if entries[inlet.from.node.index].info.joins_pieces => demand.by_device = true,
                Some(switch) => demand.by_viewers.push(switch.clone()),
                None if entries[inlet.node].takes_host_frames() => demand.by_host = true,
                None => demand.by_device = true,
            }
        }
        self.control.delays.fetch_add(delays.len() as u64, std::sync::atomic::Ordering::Relaxed);
        let gpu = SectionGpu::new(
            self.gpu.clone(),
            self.control.clone(),
            self.settings.frames_in_flight.unwrap_or(FRAMES_IN_FLIGHT),
        );
        Executor {
            members,
            delays,
            demands,
            gpu,
            control: self.control.clone(),
            is_fusing: self.settings.is_fusing,
            keeps_pace: stages.stages[stage].inlets.iter().all(|inlet| inlet.keeps_pace),
            group_size: GroupSize::up_to(1),
            batches: Vec::new(),
            watch: Default::default(),
            tape: Tape::new(self.settings.byte_budget),
            is_finished: false,
            epoch: 0,
        }
    }
}
