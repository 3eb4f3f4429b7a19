//! Wraps a kernel's entry point, so that it can run in pieces and reports its faults.
//!
//! Every kernel passes through here, a user's too, so no node needs a guard of its own. The guard finds
//! loops that were cut short by itself. A kernel tells it of other faults by leaving their number in a
//! `var<private>` whose name ends in `cf_fault`, so the kernel's text is valid without the guard too.
//! Bits in one whose name ends in `cf_note` reach the host in the same way, and spoil nothing.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use naga::{
    AddressSpace, Binding, Block, BuiltIn, Expression, Function, GlobalVariable, Handle, Module, Span,
    Statement, TypeInner,
};

use super::fault::KERNEL_BITS;
use crate::{Error, Result};

const GUARD: &str = include_str!("../../shaders/gpu/guard.wgsl");
/// The variables that a kernel reports in, each with the guard's function that takes its value. The composer
/// puts prefixes before their names.
const REPORTS: [(&str, &str); 2] = [("cf_fault", "cf_report"), ("cf_note", "cf_tell")];
const WORKGROUP_ID: Option<Binding> = Some(Binding::BuiltIn(BuiltIn::WorkGroupId));

/// What a device needs of the guard.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    /// Whether kernels without loops may run in pieces too. A software driver would pay for that in every invocation.
    pub splits_all: bool,
    pub checks_loops: bool,
}

/// What is known of a guarded kernel.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    /// The invocations in each workgroup.
    pub workgroup_size: u64,
    pub has_loop: bool,
    /// Whether it takes bind group 1 of `guard.wgsl`, and so can run in pieces.
    pub is_wrapped: bool,
    /// The number under which it reports a fault, if it can have one.
    pub reports_as: Option<u32>,
}

/// Gives the module that a device compiles for the entry point of this name, or for the only one.
pub(super) fn guarded(wgsl: &str, entry: Option<&str>, needs: Needs) -> Result<(Module, Traits)> {
    // The same text gets the same number in every run, so the driver's cache on disk still knows it.
    let number =
        BuildHasherDefault::<DefaultHasher>::new().hash_one((wgsl, entry)) as u32 % (1 << KERNEL_BITS);
    let text = format!("{wgsl}\n{GUARD}const cf_kernel = {number}u;\n");
    let mut module =
        naga::front::wgsl::parse_str(&text).map_err(|fault| Error::device(fault.emit_to_string(&text)))?;
    module.entry_points.retain(|point| entry.is_none_or(|name| point.name == name));
    let mut point = module.entry_points.pop().ok_or_else(|| Error::device("a kernel has no entry point"))?;
    let has_loop = loops(&module, &point.function.body, &mut Vec::new());
    let (checks_loops, faults) = (has_loop && needs.checks_loops, fault_variables(&module));
    let reports = checks_loops || !faults.is_empty();
    let is_wrapped = has_loop || reports || needs.splits_all;
    if is_wrapped {
        point.function = wrapped(&mut module, point.function, checks_loops, &faults)
            .ok_or_else(|| Error::device("a kernel's guard is incomplete"))?;
    }
    let workgroup_size = point.workgroup_size.iter().map(|&side| u64::from(side.max(1))).product();
    module.entry_points.push(point);
    Ok((module, Traits { workgroup_size, has_loop, is_wrapped, reports_as: reports.then_some(number) }))
}

/// The variables in which the kernel leaves a fault or a note, each with the function that reports it.
fn fault_variables(module: &Module) -> Vec<(Handle<GlobalVariable>, &'static str)> {
    let reported = |(handle, variable): (_, &GlobalVariable)| {
        let is_word = variable.space == AddressSpace::Private
            && module.types[variable.ty].inner == TypeInner::Scalar(naga::Scalar::U32);
        let name = variable.name.as_deref().filter(|_| is_word)?;
        REPORTS.iter().find(|(ending, _)| name.ends_with(ending)).map(|(_, function)| (handle, *function))
    };
    module.global_variables.iter().filter_map(reported).collect()
}

/// Whether `block` has a loop or calls a function that has one. `seen` are functions that have none.
fn loops(module: &Module, block: &Block, seen: &mut Vec<Handle<Function>>) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Loop { .. } => true,
        Statement::Block(inner) => loops(module, inner, seen),
        Statement::If { accept, reject, .. } => loops(module, accept, seen) || loops(module, reject, seen),
        Statement::Switch { cases, .. } => cases.iter().any(|case| loops(module, &case.body, seen)),
        Statement::Call { function, .. } if !seen.contains(function) => {
            seen.push(*function);
            loops(module, &module.functions[*function].body, seen)
        }
        _ => false,
    })
}

/// Writes a new entry point:
/// `if cf_is_in_piece(workgroup_id) { kernel(…); cf_check_loops(); cf_report(cf_fault); }`.
fn wrapped(
    module: &mut Module,
    mut kernel: Function,
    checks_loops: bool,
    faults: &[(Handle<GlobalVariable>, &str)],
) -> Option<Function> {
    let named = |name: &str| module.functions.fetch_if(|function| function.name.as_deref() == Some(name));
    let (is_in_piece, check_loops) = (named("cf_is_in_piece")?, named("cf_check_loops")?);
    let faults: Vec<_> =
        faults.iter().map(|&(variable, report)| Some((variable, named(report)?))).collect::<Option<_>>()?;
    let mut entry =
        Function { name: kernel.name.take(), arguments: kernel.arguments.clone(), ..Function::default() };
    let arguments = (0..kernel.arguments.len()).map(|index| argument(&mut entry, index)).collect();
    let workgroup = workgroup_id(module, &mut entry).unwrap_or_else(|| {
        let own = &module.functions[is_in_piece].arguments[0];
        entry.arguments.push(naga::FunctionArgument { name: None, ty: own.ty, binding: WORKGROUP_ID });
        argument(&mut entry, kernel.arguments.len())
    });
    kernel.arguments.iter_mut().for_each(|argument| argument.binding = None);
    let kernel = module.functions.append(kernel, Span::UNDEFINED);

    let condition = entry.expressions.append(Expression::CallResult(is_in_piece), Span::UNDEFINED);
    let mut calls = vec![Statement::Call { function: kernel, arguments, result: None }];
    calls.extend(checks_loops.then(|| Statement::Call {
        function: check_loops,
        arguments: Vec::new(),
        result: None,
    }));
    for (variable, report) in faults {
        let pointer = entry.expressions.append(Expression::GlobalVariable(variable), Span::UNDEFINED);
        let fault = entry.expressions.append(Expression::Load { pointer }, Span::UNDEFINED);
        calls.push(Statement::Emit(naga::Range::new_from_bounds(fault, fault)));
        calls.push(Statement::Call { function: report, arguments: vec![fault], result: None });
    }
    entry.body.extend_block(Block::from_vec(vec![
        Statement::Call { function: is_in_piece, arguments: vec![workgroup], result: Some(condition) },
        Statement::If { condition, accept: Block::from_vec(calls), reject: Block::new() },
    ]));
    Some(entry)
}

fn argument(function: &mut Function, index: usize) -> Handle<Expression> {
    function.expressions.append(Expression::FunctionArgument(index as u32), Span::UNDEFINED)
}

/// Finds the workgroup's number, if the entry point takes it, by itself or in a struct. It may do so only once.
fn workgroup_id(module: &Module, entry: &mut Function) -> Option<Handle<Expression>> {
    let (position, member) =
        entry.arguments.iter().enumerate().find_map(|(position, argument)| {
            match &module.types[argument.ty].inner {
                TypeInner::Struct { members, .. } => {
                    Some((position, Some(members.iter().position(|member| member.binding == WORKGROUP_ID)?)))
                }
                _ => (argument.binding == WORKGROUP_ID).then_some((position, None)),
            }
        })?;
    let base = argument(entry, position);
    let Some(index) = member else { return Some(base) };
    let id = entry.expressions.append(Expression::AccessIndex { base, index: index as u32 }, Span::UNDEFINED);
    entry.body.push(Statement::Emit(naga::Range::new_from_bounds(id, id)), Span::UNDEFINED);
    Some(id)
}

#[cfg(test)]
mod tests {
    use naga::back::{hlsl, msl};
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::*;

    fn assert_translates(module: &Module) {
        let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(module).unwrap();
        let options = msl::Options { lang_version: (2, 3), ..Default::default() };
        msl::write_string(module, &info, &options, &Default::default()).unwrap();
        hlsl::Writer::new(String::new(), &Default::default(), &Default::default())
            .write(module, &info, None)
            .unwrap();
    }

    #[test]
    fn a_kernel_with_a_fault_variable_reports_on_every_device() {
        let text = "var<private> own_cf_fault: u32; var<private> other_cf_fault: f32;
            @compute @workgroup_size(1) fn main() { own_cf_fault = 1u; }";
        let (module, traits) = guarded(text, None, Needs { splits_all: false, checks_loops: false }).unwrap();
        assert!(traits.is_wrapped && traits.reports_as.is_some());
        assert_eq!(fault_variables(&module).len(), 1);
        assert_translates(&module);
    }

    #[test]
    fn a_kernel_in_slabs_still_translates() {
        use crate::gpu::{Access, slabs};
        let text = "@group(0) @binding(0) var<storage, read_write> sums: array<atomic<u32>>;
            @group(0) @binding(1) var<storage, read> given: array<vec4<u32>>;
            fn part(i: i32) -> u32 { return given[i][i & 3] + given[2].y + arrayLength(&given); }
            @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
                let sum = &sums[id.x];
                atomicStore(sum, atomicAdd(sum, part(i32(id.x))));
                while !atomicCompareExchangeWeak(sum, atomicLoad(sum), 1u).exchanged {}
            }";
        let (mut module, _) = guarded(text, None, Needs { splits_all: true, checks_loops: false }).unwrap();
        let before = module.global_variables.len();
        let listed = slabs::listed(&[(0, Access::Write), (1, Access::Read)], &[3, 2], 256);
        slabs::rewrite(&mut module, &listed, 256).unwrap();
        assert_eq!(module.global_variables.len(), before + 3);
        assert_translates(&module);
    }

    #[test]
    fn every_form_of_entry_point_still_translates_and_only_loops_are_checked() {
        let text = "struct Ids { @builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3u }
            fn spin(n: u32) { for (var k = 0u; k < n; k++) { workgroupBarrier(); } }
            @compute @workgroup_size(8, 2) fn bare() {}
            @compute @workgroup_size(8, 2) fn direct(@builtin(workgroup_id) id: vec3u) { if id.x > 1u { spin(id.x); } }
            @compute @workgroup_size(8, 2) fn in_struct(ids: Ids) { spin(ids.group.x); }
            @compute @workgroup_size(8, 2) fn other(@builtin(global_invocation_id) id: vec3u) { return; }";
        for (entry, has_loop) in [("bare", false), ("direct", true), ("in_struct", true), ("other", false)] {
            let (module, traits) =
                guarded(text, Some(entry), Needs { splits_all: true, checks_loops: true }).unwrap();
            assert_eq!(
                (traits.is_wrapped, traits.reports_as.is_some(), traits.workgroup_size),
                (true, has_loop, 16)
            );
            assert_translates(&module);
        }
    }
}
