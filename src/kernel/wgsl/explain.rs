//! Puts naga's errors into words that an author knows.
//!
//! naga speaks of expressions and types by their numbers in its own tables, such as `[12]`. The usual
//! mistakes get sentences with the author's code and WGSL's types. Any other error loses its numbers.

use naga::common::wgsl::{TryToWgsl, TypeContext};
use naga::front::Typifier;
use naga::front::wgsl::ParseError;
use naga::proc::{ResolveContext, TypeResolution};
use naga::valid::{
    CallError, ComposeError, EntryPointError, ExpressionError, FunctionError, LocalVariableError,
    ValidationError,
};
use naga::{BinaryOperator, Expression, Function, Handle, Module, Span, TypeInner};

use crate::kernel::tokens;

/// Longer code is not quoted within a sentence. The line below the sentence shows it.
const MAX_QUOTED_BYTES: usize = 60;

/// A syntax or type error that naga found while it read `text`.
pub(super) fn unparsed(fault: &ParseError, text: &str) -> String {
    let message = fault.message();
    if message.starts_with("Invalid access into") || message.starts_with("Invalid sub-access into") {
        return "only a vector, a matrix or an array can be indexed".into();
    }
    let mut parts = vec![without_handles(message)];
    // A label says what naga found at one piece of the code. Only those that give its type add anything.
    for (span, label) in
        fault.labels().filter(|(_, label)| label.contains("of type") || label.contains("has type"))
    {
        let code = code_at(text, span).filter(|code| is_quotable(code));
        parts.extend(code.map(|code| format!("`{code}`: {}", without_handles(label))));
    }
    let allowed: Vec<&str> = fault.notes().filter_map(|note| note.strip_prefix("allowed type: ")).collect();
    if allowed.is_empty() {
        parts.extend(fault.notes().map(without_handles));
    } else {
        // naga also lists the types of literals, and widths that few devices have.
        let is_usual = |ty: &&str| !["Abstract", "16", "64"].iter().any(|part| ty.contains(part));
        let usual: Vec<&str> = allowed.iter().copied().filter(is_usual).collect();
        parts.push(format!("give it one of {}", if usual.is_empty() { allowed } else { usual }.join(", ")));
    }
    parts.join("; ")
}

/// The code at a span. That of a call has only the function's name, so its arguments are added.
fn code_at(text: &str, span: Span) -> Option<&str> {
    let range = span.to_range()?;
    let (rest, mut depth) = (text.get(range.end..)?, 0);
    let closes = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    };
    let arguments = if rest.starts_with('(') { rest.find(closes)? + 1 } else { 0 };
    text.get(range.start..range.end + arguments)
}

fn is_quotable(code: &str) -> bool {
    code.len() <= MAX_QUOTED_BYTES && !code.contains('\n')
}

/// What the validator found wrong with a module that was parsed from `text`, and where if that is known.
pub(super) fn invalid(fault: &ValidationError, module: &Module, text: &str) -> (String, Option<Span>) {
    let in_function = match fault {
        ValidationError::Function { handle, source, .. } => Some((&module.functions[*handle], source)),
        ValidationError::EntryPoint { name, source: EntryPointError::Function(source), .. } => module
            .entry_points
            .iter()
            .find(|entry| entry.name == *name)
            .map(|entry| (&entry.function, source)),
        _ => None,
    };
    let problem = in_function.and_then(|(function, fault)| Scope { module, function, text }.statement(fault));
    let problem = problem.unwrap_or_else(|| {
        let causes = std::iter::successors(Some(fault as &dyn std::error::Error), |cause| cause.source());
        let cause = without_handles(&causes.last().map(ToString::to_string).unwrap_or_default());
        match fault {
            ValidationError::Constant { name, .. }
            | ValidationError::Override { name, .. }
            | ValidationError::GlobalVariable { name, .. }
            | ValidationError::Function { name, .. }
            | ValidationError::EntryPoint { name, .. } => format!("in `{name}`: {cause}"),
            _ => cause,
        }
    });
    let blamed = match fault {
        ValidationError::EntryPoint { name, .. } if in_function.is_none() => {
            tokens::declaration_of(text, name).map(|start| Span::from(start..start + name.len()))
        }
        _ => in_function.and_then(|(function, fault)| statement_span(function, fault)),
    };
    (problem, blamed)
}

/// The statement at fault, where naga points at one of its operands, which may be declared far away.
fn statement_span(function: &Function, fault: &FunctionError) -> Option<Span> {
    use naga::Statement::{Call, If, Return, Store, Switch};
    let mut blocks = vec![&function.body];
    let mut found: Vec<Span> = Vec::new();
    while let Some(block) = blocks.pop() {
        for (statement, span) in block.span_iter() {
            let is_at_fault = match (statement, fault) {
                (Return { value }, FunctionError::InvalidReturnType { expression, .. }) => {
                    value == expression
                }
                (Store { pointer, .. }, FunctionError::InvalidStorePointer(faulty)) => pointer == faulty,
                (
                    Store { pointer, value },
                    FunctionError::InvalidStoreTypes { pointer: to, value: faulty },
                ) => (pointer, value) == (to, faulty),
                (If { condition, .. }, FunctionError::InvalidIfType(faulty)) => condition == faulty,
                (Switch { selector, .. }, FunctionError::InvalidSwitchType(faulty)) => selector == faulty,
                (
                    Call { function, arguments, .. },
                    FunctionError::InvalidCall { function: called, error },
                ) => {
                    function == called
                        && matches!(error, CallError::ArgumentType { index, seen_expression, .. }
                            if arguments.get(*index) == Some(seen_expression))
                }
                _ => false,
            };
            found.extend(Some(*span).filter(|span| is_at_fault && span.is_defined()));
            match statement {
                naga::Statement::Block(inner) => blocks.push(inner),
                naga::Statement::Loop { body, continuing, .. } => blocks.extend([body, continuing]),
                If { accept, reject, .. } => blocks.extend([accept, reject]),
                Switch { cases, .. } => blocks.extend(cases.iter().map(|case| &case.body)),
                _ => {}
            }
        }
    }
    found.into_iter().min_by_key(|span| span.to_range().map(|range| range.start))
}

/// The function that an error is in.
struct Scope<'a> {
    module: &'a Module,
    function: &'a Function,
    text: &'a str,
}

impl Scope<'_> {
    fn statement(&self, fault: &FunctionError) -> Option<String> {
        let name = self.function.name.as_deref().unwrap_or_default();
        Some(match fault {
            FunctionError::Expression { handle, source } => self.expression(*handle, source)?,
            FunctionError::InvalidCall { function, error } => {
                self.call(&self.module.functions[*function], error)?
            }
            FunctionError::InvalidReturnType { expression, expected_ty } => match (expression, expected_ty) {
                (Some(value), Some(ty)) => {
                    let (ty, value) = (self.named(*ty), self.value(*value));
                    format!(
                        "`{name}` must return {ty}, but returns {value}; convert the value, or change the function's type"
                    )
                }
                (None, Some(ty)) => format!(
                    "`{name}` must return {}, but can end without a value; add a `return`",
                    self.named(*ty)
                ),
                (value, None) => format!(
                    "`{name}` has no return type, but returns {}; give it one with `->`",
                    self.value((*value)?)
                ),
            },
            FunctionError::InvalidStoreTypes { pointer, value } => {
                format!(
                    "{} cannot be stored in {}; convert the value",
                    self.value(*value),
                    self.value(*pointer)
                )
            }
            FunctionError::InvalidStorePointer(pointer) => {
                format!(
                    "{} cannot be assigned to; only a `var` that may be written can",
                    self.value(*pointer)
                )
            }
            FunctionError::InvalidIfType(condition) => {
                format!(
                    "a condition must be one `bool`, but this is {}; compare it, or use `all` or `any`",
                    self.value(*condition)
                )
            }
            FunctionError::InvalidSwitchType(selector) => {
                format!(
                    "`switch` takes an `i32` or a `u32`, but is given {}; convert it",
                    self.value(*selector)
                )
            }
            FunctionError::LocalVariable { handle, name, source: LocalVariableError::InitializerType } => {
                let ty = self.named(self.function.local_variables[*handle].ty);
                format!("`{name}` is declared as {ty}, but its first value has another type; convert that")
            }
            _ => return None,
        })
    }

    fn call(&self, called: &Function, fault: &CallError) -> Option<String> {
        let name = called.name.as_deref().unwrap_or_default();
        Some(match fault {
            CallError::ArgumentCount { required, seen } => {
                format!("`{name}` takes {required} argument(s), but is given {seen}")
            }
            CallError::ArgumentType { index, required, seen_expression } => format!(
                "`{name}` takes {} as `{}`, but is given {}; convert it",
                self.named(*required),
                called.arguments.get(*index)?.name.as_deref().unwrap_or_default(),
                self.value(*seen_expression)
            ),
            _ => return None,
        })
    }

    fn expression(&self, handle: Handle<Expression>, fault: &ExpressionError) -> Option<String> {
        Some(match (fault, &self.function.expressions[handle]) {
            (ExpressionError::InvalidBinaryOperandTypes { op, lhs_expr, rhs_expr, .. }, _) => {
                let (left, right) = (self.value(*lhs_expr), self.value(*rhs_expr));
                format!("`{}` cannot combine {left} with {right}; convert one of them", symbol(*op))
            }
            (ExpressionError::InvalidUnaryOperandType(op, operand), _) => {
                let symbol = match op {
                    naga::UnaryOperator::Negate => "-",
                    naga::UnaryOperator::LogicalNot => "!",
                    naga::UnaryOperator::BitwiseNot => "~",
                };
                format!("`{symbol}` cannot be applied to {}; convert it", self.value(*operand))
            }
            (ExpressionError::SelectValuesTypeMismatch { .. }, Expression::Select { accept, reject, .. }) => {
                format!(
                    "`select` cannot choose between {} and {}; convert one of them",
                    self.value(*reject),
                    self.value(*accept)
                )
            }
            (ExpressionError::SelectConditionNotABool { .. }, Expression::Select { condition, .. }) => {
                format!(
                    "`select` takes a `bool` for each component as its third argument, but is given {}",
                    self.value(*condition)
                )
            }
            (ExpressionError::InvalidArgumentType(function, index, argument), _) => {
                format!(
                    "`{}` cannot take {} as argument {}; convert it",
                    function.try_to_wgsl()?,
                    self.value(*argument),
                    index + 1
                )
            }
            (ExpressionError::InvalidBooleanVector(argument), _) => {
                format!("`all` and `any` take a vector of `bool`, but are given {}", self.value(*argument))
            }
            (ExpressionError::InvalidIndexType(index), _) => {
                format!(
                    "an index must be an `i32` or a `u32`, but this is {}; convert it",
                    self.value(*index)
                )
            }
            (ExpressionError::NegativeIndex(base), _) => {
                format!("an index into {} is negative", self.value(*base))
            }
            (ExpressionError::IndexOutOfBounds(base, index), _) => {
                format!("the index {index} is past the end of {}", self.value(*base))
            }
            (ExpressionError::InvalidBaseType(base), _) => {
                format!("{} has no parts to index", self.value(*base))
            }
            (ExpressionError::InvalidSwizzleComponent(..), Expression::Swizzle { vector, .. }) => {
                format!("{} does not have all of these components", self.value(*vector))
            }
            (ExpressionError::InvalidCastArgument, Expression::As { expr, .. }) => {
                format!("{} cannot be converted to this type", self.value(*expr))
            }
            (ExpressionError::ShiftAmountTooLarge { lhs_type, .. }, _) => {
                format!("this shifts by more bits than {} has", self.spelled(lhs_type))
            }
            (
                ExpressionError::Compose(ComposeError::ComponentCount { given, expected }),
                Expression::Compose { ty, .. },
            ) => {
                format!("{} takes {expected} components, but is given {given}", self.named(*ty))
            }
            (
                ExpressionError::Compose(ComposeError::ComponentType { index }),
                Expression::Compose { ty, components },
            ) => {
                format!(
                    "{} cannot be made from {}; convert it",
                    self.named(*ty),
                    self.value(*components.get(*index as usize)?)
                )
            }
            _ => return None,
        })
    }

    /// An expression's code and its type, as in "`x + 1` (`f32`)".
    fn value(&self, handle: Handle<Expression>) -> String {
        match (self.code(handle), self.type_of(handle)) {
            (Some(code), Some(ty)) => format!("`{code}` ({ty})"),
            (Some(code), None) => format!("`{code}`"),
            (None, Some(ty)) => format!("a value of {ty}"),
            (None, None) => "a value".into(),
        }
    }

    fn code(&self, handle: Handle<Expression>) -> Option<&str> {
        let name = match self.function.expressions[handle] {
            Expression::FunctionArgument(index) => {
                self.function.arguments.get(index as usize)?.name.as_deref()
            }
            Expression::LocalVariable(local) => self.function.local_variables[local].name.as_deref(),
            _ => self.function.named_expressions.get(&handle).map(String::as_str),
        };
        let code = name.or_else(|| code_at(self.text, self.function.expressions.get_span(handle)))?;
        is_quotable(code).then_some(code)
    }

    /// The type of an expression, or of what it points to.
    fn type_of(&self, handle: Handle<Expression>) -> Option<String> {
        let Function { local_variables, arguments, expressions, .. } = self.function;
        let mut typifier = Typifier::new();
        typifier
            .grow(handle, expressions, &ResolveContext::with_locals(self.module, local_variables, arguments))
            .ok()?;
        Some(match typifier[handle].inner_with(&self.module.types).pointer_base_type() {
            Some(base) => self.resolved(&base),
            None => self.resolved(&typifier[handle]),
        })
    }

    fn resolved(&self, ty: &TypeResolution) -> String {
        match ty {
            TypeResolution::Handle(ty) => self.named(*ty),
            TypeResolution::Value(inner) => self.spelled(inner),
        }
    }

    /// A struct goes by its name. Any other type is spelled out, which shows what an alias stands for.
    fn named(&self, ty: Handle<naga::Type>) -> String {
        match &self.module.types[ty] {
            naga::Type { name: Some(name), inner: TypeInner::Struct { .. } } => format!("`{name}`"),
            naga::Type { inner, .. } => self.spelled(inner),
        }
    }

    fn spelled(&self, inner: &TypeInner) -> String {
        match inner {
            TypeInner::Struct { .. } => "a struct".into(),
            _ => format!(
                "`{}`",
                self.module.to_ctx().type_resolution_to_string(&TypeResolution::Value(inner.clone()))
            ),
        }
    }
}

fn symbol(operator: BinaryOperator) -> &'static str {
    use BinaryOperator as Op;
    match operator {
        Op::Add => "+",
        Op::Subtract => "-",
        Op::Multiply => "*",
        Op::Divide => "/",
        Op::Modulo => "%",
        Op::Equal => "==",
        Op::NotEqual => "!=",
        Op::Less => "<",
        Op::LessEqual => "<=",
        Op::Greater => ">",
        Op::GreaterEqual => ">=",
        Op::And => "&",
        Op::ExclusiveOr => "^",
        Op::InclusiveOr => "|",
        Op::LogicalAnd => "&&",
        Op::LogicalOr => "||",
        Op::ShiftLeft => "<<",
        Op::ShiftRight => ">>",
    }
}

/// `message` without naga's numbers, such as `[12]`. Code between backticks stays as it is.
fn without_handles(message: &str) -> String {
    let strip = |mut prose: &str| {
        let mut kept = String::new();
        while let Some((before, after)) = prose.split_once('[') {
            let rest = after.trim_start_matches(|c: char| c.is_ascii_digit());
            match rest.strip_prefix(']').filter(|_| rest.len() < after.len()) {
                // This one number is a position in the author's list of arguments.
                Some(rest) if before.ends_with("at index ") => {
                    (kept, prose) = (kept + before + &after[..after.len() - rest.len() - 1], rest);
                }
                Some(rest) => (kept, prose) = (kept + before.trim_end(), rest),
                None => (kept, prose) = (kept + before + "[", after),
            }
        }
        kept + prose
    };
    let parts = message.split('`').enumerate();
    parts.map(|(at, part)| if at % 2 == 0 { strip(part) } else { part.into() }).collect::<Vec<_>>().join("`")
}
