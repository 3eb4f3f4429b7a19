//! Writes the function that does one kind of access to an array in slabs:
//!
//! ```wgsl
//! fn cf_slabs(i: u32) -> u32 {
//!     var result: u32;
//!     if i < LENGTH { result = slab0[i]; } else { result = slab1[i - LENGTH]; }
//!     return result;
//! }
//! ```
//!
//! It has no loop and no `switch`, which a driver may turn into one, so it uses none of an invocation's rounds.

use std::ops::Range;

use naga::{
    AtomicFunction, BinaryOperator, Block, Expression, Function, FunctionArgument, FunctionResult,
    GlobalVariable, Handle, Literal, LocalVariable, ScalarKind, Span, Statement, Type,
};

/// A storage array, as one variable for each slab.
#[derive(PartialEq)]
pub(super) struct SlabbedArray {
    pub slabs: Vec<Handle<GlobalVariable>>,
    /// The elements in each slab but the last.
    pub length: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Load,
    Store,
    /// Any atomic that takes one value.
    Atomic(AtomicFunction),
    CompareExchange,
    /// `arrayLength`.
    Length,
}

/// A step from an element to a part of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Fixed(u32),
    /// The next argument is its index.
    Given,
}

/// One kind of access. Equal ones share their function.
#[derive(PartialEq)]
pub(super) struct Accessor<'a> {
    pub array: &'a SlabbedArray,
    pub operation: Operation,
    pub parts: Vec<Part>,
    /// The element's index, those of its given parts, the value, and what to compare with, as far as it has them.
    pub arguments: Vec<Handle<Type>>,
    pub result: Option<Handle<Type>>,
}

impl Accessor<'_> {
    pub fn function(&self) -> Function {
        let argument = |&ty| FunctionArgument { name: None, ty, binding: None };
        let function = Function {
            name: Some("cf_slabs".into()),
            arguments: self.arguments.iter().map(argument).collect(),
            result: self.result.map(|ty| FunctionResult { ty, binding: None }),
            ..Function::default()
        };
        let (mut writer, mut body) = (Writer { accessor: self, function }, Block::new());
        let value = match self.operation {
            Operation::Length => writer.length(&mut body),
            _ => writer.access(&mut body),
        };
        body.push(Statement::Return { value }, Span::UNDEFINED);
        Function { body, ..writer.function }
    }
}

struct Writer<'a> {
    accessor: &'a Accessor<'a>,
    function: Function,
}

/// The expressions that all branches share.
#[derive(Clone, Copy)]
struct Shared {
    index: Handle<Expression>,
    /// Points to the variable that takes the result, if there is one.
    result: Option<Handle<Expression>>,
}

impl Writer<'_> {
    /// Adds an expression that takes no statement to evaluate, or whose statement the caller writes.
    fn declare(&mut self, expression: Expression) -> Handle<Expression> {
        self.function.expressions.append(expression, Span::UNDEFINED)
    }

    fn emit(&mut self, block: &mut Block, expression: Expression) -> Handle<Expression> {
        let handle = self.declare(expression);
        block.push(Statement::Emit(naga::Range::new_from_bounds(handle, handle)), Span::UNDEFINED);
        handle
    }

    /// Applies `op` to the index and that of the slab's first element.
    fn against_start(
        &mut self,
        block: &mut Block,
        op: BinaryOperator,
        index: Handle<Expression>,
        slab: usize,
    ) -> Handle<Expression> {
        let start = self.declare(Expression::Literal(Literal::U32(slab as u32 * self.accessor.array.length)));
        self.emit(block, Expression::Binary { op, left: index, right: start })
    }

    fn length(&mut self, block: &mut Block) -> Option<Handle<Expression>> {
        let slabs = &self.accessor.array.slabs;
        let last = self.declare(Expression::GlobalVariable(*slabs.last()?));
        let in_last = self.emit(block, Expression::ArrayLength(last));
        Some(self.against_start(block, BinaryOperator::Add, in_last, slabs.len() - 1))
    }

    fn access(&mut self, block: &mut Block) -> Option<Handle<Expression>> {
        let expr = self.declare(Expression::FunctionArgument(0));
        // The index may be an `i32`.
        let index = self.emit(block, Expression::As { expr, kind: ScalarKind::Uint, convert: Some(4) });
        let result = self.accessor.result.map(|ty| {
            let variable = LocalVariable { name: None, ty, init: None };
            let variable = self.function.local_variables.append(variable, Span::UNDEFINED);
            self.declare(Expression::LocalVariable(variable))
        });
        block.extend_block(self.among(0..self.accessor.array.slabs.len(), Shared { index, result }));
        result.map(|pointer| self.emit(block, Expression::Load { pointer }))
    }

    /// Halves the `slabs` until one is left. An index past the end goes to the last, and is past its end too.
    fn among(&mut self, slabs: Range<usize>, shared: Shared) -> Block {
        if slabs.len() == 1 {
            return self.within(slabs.start, shared);
        }
        let (middle, mut block) = (slabs.start.midpoint(slabs.end), Block::new());
        let condition = self.against_start(&mut block, BinaryOperator::Less, shared.index, middle);
        let (accept, reject) =
            (self.among(slabs.start..middle, shared), self.among(middle..slabs.end, shared));
        block.push(Statement::If { condition, accept, reject }, Span::UNDEFINED);
        block
    }

    fn within(&mut self, slab: usize, shared: Shared) -> Block {
        let (accessor, mut block, mut taken) = (self.accessor, Block::new(), 0);
        let mut next_argument = |writer: &mut Self| {
            taken += 1;
            writer.declare(Expression::FunctionArgument(taken))
        };
        let base = self.declare(Expression::GlobalVariable(accessor.array.slabs[slab]));
        let index = self.against_start(&mut block, BinaryOperator::Subtract, shared.index, slab);
        let mut pointer = self.emit(&mut block, Expression::Access { base, index });
        for part in &accessor.parts {
            let step = match *part {
                Part::Fixed(index) => Expression::AccessIndex { base: pointer, index },
                Part::Given => Expression::Access { base: pointer, index: next_argument(self) },
            };
            pointer = self.emit(&mut block, step);
        }
        let found = match accessor.operation {
            Operation::Load | Operation::Length => Some(self.emit(&mut block, Expression::Load { pointer })),
            Operation::Store => {
                block.push(Statement::Store { pointer, value: next_argument(self) }, Span::UNDEFINED);
                None
            }
            Operation::Atomic(_) | Operation::CompareExchange => {
                let value = next_argument(self);
                let fun = match accessor.operation {
                    Operation::Atomic(fun) => fun,
                    _ => AtomicFunction::Exchange { compare: Some(next_argument(self)) },
                };
                let comparison = accessor.operation == Operation::CompareExchange;
                let result =
                    accessor.result.map(|ty| self.declare(Expression::AtomicResult { ty, comparison }));
                block.push(Statement::Atomic { pointer, fun, value, result }, Span::UNDEFINED);
                result
            }
        };
        if let Some((pointer, value)) = shared.result.zip(found) {
            block.push(Statement::Store { pointer, value }, Span::UNDEFINED);
        }
        block
    }
}
