//! Replaces each access to an array in slabs with a call of its [`Accessor`].
//!
//! This works on naga's form of the code, where a pointer is known by its source however the text spelled it.

use naga::valid::{Capabilities, FunctionInfo, ValidationFlags, Validator};
use naga::{
    Arena, ArraySize, AtomicFunction, Block, Expression, Function, GlobalVariable, Handle, Literal, Module,
    ResourceBinding, Scalar, Span, Statement, Type, TypeInner, UniqueArena,
};

use super::Slab;
use super::accessor::{Accessor, Operation, Part, SlabbedArray};
use crate::{Error, Result};

/// Makes the module's only entry point reach its buffers through these `slabs`.
pub(in crate::gpu) fn rewrite(module: &mut Module, slabs: &[Slab], slab_bytes: u64) -> Result<()> {
    if slabs.iter().all(|slab| slab.start == 0) {
        return Ok(());
    }
    let info = Validator::new(ValidationFlags::empty(), Capabilities::all())
        .validate(module)
        .map_err(Error::device)?;
    let arrays = declare_slabs(module, info.get_entry_point(0), slabs, slab_bytes)?;
    let mut old_functions = module.functions.take();
    let mut rewriter = Rewriter {
        arrays: &arrays,
        types: &mut module.types,
        functions: &mut module.functions,
        moved: Vec::new(),
        accessors: Vec::new(),
    };
    // A function must come after all that it calls, so each is added again after its accessors.
    for (handle, mut function, span) in old_functions.drain() {
        rewriter.function(&mut function, &info[handle]);
        rewriter.moved.push(rewriter.functions.append(function, span));
    }
    rewriter.function(&mut module.entry_points[0].function, info.get_entry_point(0));
    Ok(())
}

/// Adds a variable for each further slab of the buffers that the `entry` point uses.
fn declare_slabs(
    module: &mut Module,
    entry: &FunctionInfo,
    slabs: &[Slab],
    slab_bytes: u64,
) -> Result<Vec<SlabbedArray>> {
    let place = |slab: &Slab| Some(ResourceBinding { group: 0, binding: slab.binding });
    let used = module.global_variables.iter().filter(|(handle, _)| !entry[*handle].is_empty());
    let used: Vec<_> = used.map(|(handle, variable)| (handle, variable.clone())).collect();
    let mut arrays = Vec::new();
    for (handle, variable) in used {
        let Some(first) = slabs.iter().find(|slab| slab.start == 0 && place(slab) == variable.binding) else {
            continue;
        };
        let mut array = SlabbedArray { slabs: vec![handle], length: 0 };
        for further in slabs.iter().filter(|slab| slab.buffer == first.buffer && slab.start > 0) {
            array.length = slab_length(module, &variable, slab_bytes)?;
            let copy = GlobalVariable { binding: place(further), ..variable.clone() };
            array.slabs.push(module.global_variables.append(copy, Span::UNDEFINED));
        }
        arrays.extend((array.slabs.len() > 1).then_some(array));
    }
    Ok(arrays)
}

/// The elements of `variable` in one slab. None may lie across two.
fn slab_length(module: &Module, variable: &GlobalVariable, slab_bytes: u64) -> Result<u32> {
    match module.types[variable.ty].inner {
        TypeInner::Array { size: ArraySize::Dynamic, stride, .. }
            if slab_bytes.is_multiple_of(stride.into()) =>
        {
            Ok((slab_bytes / u64::from(stride)) as u32)
        }
        _ => Err(Error::too_large(format!(
            "`{}` is given more than the {slab_bytes} bytes of one binding; declare it as an `array<T>` without a \
             length, where the size of `T` is a power of two up to 128 bytes, or bind a smaller array",
            variable.name.as_deref().unwrap_or_default()
        ))),
    }
}

struct Rewriter<'a> {
    arrays: &'a [SlabbedArray],
    types: &'a mut UniqueArena<Type>,
    functions: &'a mut Arena<Function>,
    /// The new handle of each of the module's own functions so far.
    moved: Vec<Handle<Function>>,
    accessors: Vec<(Accessor<'a>, Handle<Function>)>,
}

/// The function that is being rewritten.
struct Caller<'a> {
    expressions: &'a mut Arena<Expression>,
    info: &'a FunctionInfo,
}

/// What a statement or an expression does through a pointer.
struct Use {
    pointer: Handle<Expression>,
    operation: Operation,
    values: Vec<Handle<Expression>>,
    result: Option<Handle<Expression>>,
}

impl Use {
    fn of_expression(handle: Handle<Expression>, expression: &Expression) -> Option<Self> {
        let (pointer, operation) = match *expression {
            Expression::Load { pointer } => (pointer, Operation::Load),
            Expression::ArrayLength(pointer) => (pointer, Operation::Length),
            _ => return None,
        };
        Some(Self { pointer, operation, values: Vec::new(), result: Some(handle) })
    }

    fn of_statement(statement: &Statement) -> Option<Self> {
        Some(match *statement {
            Statement::Store { pointer, value } => {
                Self { pointer, operation: Operation::Store, values: vec![value], result: None }
            }
            Statement::Atomic {
                pointer,
                fun: AtomicFunction::Exchange { compare: Some(old) },
                value,
                result,
            } => Self { pointer, operation: Operation::CompareExchange, values: vec![value, old], result },
            Statement::Atomic { pointer, fun, value, result } => {
                Self { pointer, operation: Operation::Atomic(fun), values: vec![value], result }
            }
            _ => return None,
        })
    }
}

impl Rewriter<'_> {
    fn function(&mut self, function: &mut Function, info: &FunctionInfo) {
        for (_, expression) in function.expressions.iter_mut() {
            if let Expression::CallResult(called) = expression {
                *called = self.moved[called.index()];
            }
        }
        self.block(&mut function.body, &mut Caller { expressions: &mut function.expressions, info });
    }

    fn block(&mut self, block: &mut Block, caller: &mut Caller) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            match &mut statement {
                Statement::Emit(range) => {
                    for handle in range.clone() {
                        let used = Use::of_expression(handle, &caller.expressions[handle]);
                        let call = used.and_then(|used| self.call(used, caller));
                        let alone = Statement::Emit(naga::Range::new_from_bounds(handle, handle));
                        block.push(call.unwrap_or(alone), span);
                    }
                    continue;
                }
                Statement::Call { function, .. } => *function = self.moved[function.index()],
                Statement::Block(inner) => self.block(inner, caller),
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    self.block(first, caller);
                    self.block(second, caller);
                }
                Statement::Switch { cases, .. } => {
                    cases.iter_mut().for_each(|case| self.block(&mut case.body, caller));
                }
                _ => {}
            }
            let call = Use::of_statement(&statement).and_then(|used| self.call(used, caller));
            block.push(call.unwrap_or(statement), span);
        }
    }

    /// Gives the call that takes the place of a use, if its pointer is into an array in slabs.
    ///
    /// naga lets no function take a pointer to storage, so each such pointer leads back to its variable.
    fn call(&mut self, used: Use, caller: &mut Caller) -> Option<Statement> {
        let (mut pointer, mut parts, mut arguments) = (used.pointer, Vec::new(), Vec::new());
        let variable = loop {
            match caller.expressions[pointer] {
                Expression::Access { base, index } => {
                    pointer = base;
                    parts.insert(0, Part::Given);
                    arguments.insert(0, index);
                }
                Expression::AccessIndex { base, index } => {
                    pointer = base;
                    parts.insert(0, Part::Fixed(index));
                }
                Expression::GlobalVariable(variable) => break variable,
                _ => return None,
            }
        };
        let array = self.arrays.iter().find(|array| array.slabs[0] == variable)?;
        arguments.extend(used.values);
        let mut types: Vec<_> = arguments.iter().map(|&argument| self.type_of(argument, caller)).collect();
        // The first step chooses the element, whose index is always an argument.
        if let Some(&Part::Fixed(index)) = parts.first() {
            let literal =
                caller.expressions.append(Expression::Literal(Literal::U32(index)), Span::UNDEFINED);
            arguments.insert(0, literal);
            types.insert(0, self.unnamed(TypeInner::Scalar(Scalar::U32)));
        }
        let result = used.result.map(|result| self.type_of(result, caller));
        let parts = parts.into_iter().skip(1).collect();
        let accessor = Accessor { array, operation: used.operation, parts, arguments: types, result };
        let known =
            self.accessors.iter().find(|(other, _)| *other == accessor).map(|(_, function)| *function);
        let function = known.unwrap_or_else(|| {
            let function = self.functions.append(accessor.function(), Span::UNDEFINED);
            self.accessors.push((accessor, function));
            function
        });
        if let Some(result) = used.result {
            caller.expressions[result] = Expression::CallResult(function);
        }
        Some(Statement::Call { function, arguments, result: used.result })
    }

    fn type_of(&mut self, expression: Handle<Expression>, caller: &Caller) -> Handle<Type> {
        let resolved = &caller.info[expression].ty;
        resolved.handle().unwrap_or_else(|| self.unnamed(resolved.inner_with(self.types).clone()))
    }

    fn unnamed(&mut self, inner: TypeInner) -> Handle<Type> {
        self.types.insert(Type { name: None, inner }, Span::UNDEFINED)
    }
}
