//! Splits the work behind an array into steps for the composer.
//!
//! Element-wise nodes that feed one step at the same index are written into that step's piece,
//! each value once. Any other node is a step of its own, which the composer may still fuse.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::elements;
use super::node::{Node, Pending, Placeholder, Work};
use crate::Result;
use crate::array::Array;
use crate::gpu::{Gpu, Label, Storage};
use crate::kernel::{Operand, Step, max_bindings};

/// The most operations in one piece. This bounds its size, and with it the driver's compile time.
const MAX_OPERATIONS: usize = 96;

/// A buffer that steps read.
pub(crate) enum Given {
    Storage(Arc<Storage>),
    Placeholder(Placeholder),
}

/// The nodes that have yet to be computed. They are ordered by id, so each comes after its inputs.
type Unfinished = BTreeMap<u64, (Arc<Node>, Arc<Pending>)>;

/// A step's piece, as it takes in the nodes that feed it.
#[derive(Default)]
struct Region {
    /// The nodes that are written into it.
    inlined: HashMap<u64, Arc<Pending>>,
    /// The nodes that it loads, each with the bindings that it takes.
    loaded: HashMap<(u64, crate::DType), usize>,
}

/// The work behind an array, in the composer's terms.
pub(super) struct Lowered {
    /// The last step gives the array.
    pub steps: Vec<Step>,
    pub given: Vec<Given>,
    /// The label of each step that is a kernel of its own.
    labels: Vec<Option<&'static str>>,
}

impl Lowered {
    /// Names a dispatch after the one kernel among its steps. Without one, it is all element-wise.
    pub fn label_of(&self, steps: &[usize]) -> Label {
        steps.iter().find_map(|&step| self.labels[step]).unwrap_or("array expression").into()
    }
}

/// Gives the steps that compute `root`.
pub(super) fn lower(root: &Arc<Node>, pending: &Arc<Pending>, gpu: &Gpu) -> Result<Lowered> {
    let unfinished = collect(root, pending, gpu);
    let regions = regions(&unfinished, gpu);
    let (mut steps, mut given, mut operands) = (Vec::new(), Vec::new(), HashMap::new());
    let mut labels = Vec::new();
    for (id, region) in regions {
        let (node, pending) = &unfinished[&id];
        let (mut call, sources) = match &pending.work {
            Work::Kernel { call, .. } => (call.clone(), pending.inputs.clone()),
            _ => elements::call(node, pending, &region.inlined)?,
        };
        call.input_bytes = sources.iter().map(|source| source.node.bytes()).collect();
        let mut inputs = Vec::new();
        for Array { node: source, .. } in sources {
            if !operands.contains_key(&source.id) {
                given.push(match source.pending().as_ref().map(|pending| &pending.work) {
                    Some(Work::Placeholder(placeholder)) => Given::Placeholder(*placeholder),
                    _ => Given::Storage(source.storage()?.clone()),
                });
            }
            inputs.push(*operands.entry(source.id).or_insert_with(|| Operand::Given(given.len() - 1)));
        }
        operands.insert(id, Operand::Step(steps.len()));
        steps.push(Step { call, inputs, is_kept: id == root.id });
        labels.push(if let Work::Kernel { label, .. } = pending.work { Some(label) } else { None });
    }
    Ok(Lowered { steps, given, labels })
}

/// Gives the inputs that a node needs as buffers or steps, and for each whether it is read at the node's own
/// index. A piece writes the other inputs out where it uses them.
fn needed(pending: &Pending) -> impl Iterator<Item = (&Array, bool)> {
    pending.inputs.iter().enumerate().filter_map(|(position, input)| {
        let is_elementwise = match &pending.work {
            Work::Map(function) => position + function.tables.len() < pending.inputs.len(),
            Work::Gather { .. } => position == 1,
            Work::Kernel { .. } | Work::Placeholder(_) => false,
        };
        let is_free = is_elementwise && (input.is_trivial() || input.constant().is_some());
        (!is_free)
            .then(|| (input, is_elementwise && input.view.is_identity() && input.dtype == input.node.dtype))
    })
}

/// Finds the unfinished nodes behind `root`. It leaves out what is computed beforehand: nodes of another
/// device, and in a graph's node whatever is the same for every frame.
fn collect(root: &Arc<Node>, pending: &Arc<Pending>, gpu: &Gpu) -> Unfinished {
    let (mut unfinished, mut waiting) = (Unfinished::new(), vec![(root.clone(), pending.clone())]);
    while let Some((node, pending)) = waiting.pop() {
        if unfinished.contains_key(&node.id) {
            continue;
        }
        for (Array { node: input, .. }, _) in needed(&pending) {
            let is_here = |pending: &Arc<Pending>| {
                pending
                    .gpu
                    .as_ref()
                    .is_some_and(|other| input.is_traced || (other.is(gpu) && !root.is_traced))
            };
            let work = input.pending().filter(|pending| is_here(pending) && input.if_stored().is_none());
            waiting.extend(work.map(|pending| (input.clone(), pending)));
        }
        unfinished.insert(node.id, (node, pending));
    }
    unfinished
}

/// Whether the result, or an input that is sure to be stored, is larger than a binding.
///
/// If not, any large formula is likely to be fused away, as in the sum of an outer product, and takes no slabs.
fn has_slabs(unfinished: &Unfinished, gpu: &Gpu) -> bool {
    let is_formula = |node: &Node| {
        let work = unfinished.get(&node.id).map(|(_, pending)| &pending.work);
        matches!(work, Some(Work::Map(_) | Work::Gather { .. }))
    };
    let inputs = unfinished.values().flat_map(|(_, pending)| needed(pending)).map(|(input, _)| &input.node);
    let result = unfinished.values().next_back().map(|(node, _)| node);
    inputs.filter(|node| !is_formula(node)).chain(result).any(|node| gpu.slabs_for(node.bytes()) > 1)
}

/// Goes from the result back, and puts each node into its consumers' region or starts one for it.
fn regions(unfinished: &Unfinished, gpu: &Gpu) -> BTreeMap<u64, Region> {
    let mut regions = BTreeMap::<u64, Region>::new();
    // The one region that could take each node in, as far as its consumers so far allow.
    let mut hosts = HashMap::<u64, Option<u64>>::new();
    let has_slabs = has_slabs(unfinished, gpu);
    let bindings_of = |node: &Node| if has_slabs { gpu.slabs_for(node.bytes()) } else { 1 };
    for (&id, (node, pending)) in unfinished.iter().rev() {
        let load = |input: &Array| ((input.node.id, input.dtype), bindings_of(&input.node));
        let loads: HashMap<_, _> = needed(pending).map(|(input, _)| load(input)).collect();
        let has_room = |host: &u64| {
            let region = &regions[host];
            let further = loads.iter().filter(|(load, _)| !region.loaded.contains_key(*load));
            let reads: usize = region.loaded.iter().chain(further).map(|(_, bindings)| bindings).sum();
            region.inlined.len() < MAX_OPERATIONS
                && reads - bindings_of(node) + bindings_of(&unfinished[host].0) <= max_bindings(gpu)
        };
        let is_kernel = matches!(pending.work, Work::Kernel { .. });
        let host = hosts.get(&id).copied().flatten().filter(|host| !is_kernel && has_room(host));
        let region = regions.entry(host.unwrap_or(id)).or_default();
        if host.is_some() {
            region.loaded.remove(&(id, node.dtype));
            region.inlined.insert(id, pending.clone());
        }
        region.loaded.extend(loads);
        for (input, is_at_same_index) in needed(pending) {
            let wanted = is_at_same_index.then_some(host.unwrap_or(id));
            hosts
                .entry(input.node.id)
                .and_modify(|host| *host = host.filter(|_| *host == wanted))
                .or_insert(wanted);
        }
    }
    regions
}
