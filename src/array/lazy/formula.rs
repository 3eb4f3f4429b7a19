//! An element-wise operation, given as WGSL.

use std::sync::LazyLock;

use super::node::{Function, Snippet, Work};
use super::wgsl::{family, value_type, words_type};
use crate::array::{Array, DType, broadcast_shapes};
use crate::kernel::inlined_tokens;
use crate::{Gpu, Result};

/// An expression over `a`, `b`, `c`, … (one element of each input) and the flat index `i`.
/// A `$` stands for the first input's [`family`], as in `sin_$(a)`.
pub(crate) struct Formula<'a> {
    expression: &'a str,
    is_on_values: bool,
    is_cheap: bool,
    shape: &'a [usize],
    snippet: Option<Snippet>,
    tables: Vec<(String, Array)>,
}

impl<'a> Formula<'a> {
    /// Starts a formula of arithmetic, which needs a device that supports the types.
    pub fn on_values(expression: &'a str) -> Self {
        Self {
            expression,
            is_on_values: true,
            is_cheap: false,
            shape: &[],
            snippet: None,
            tables: Vec::new(),
        }
    }

    /// Starts a formula that works on the bits, which every device can do.
    pub fn on_words(expression: &'a str) -> Self {
        Self { is_on_values: false, ..Self::on_values(expression) }
    }

    /// Broadcasts the inputs to at least `shape`.
    pub fn over(self, shape: &'a [usize]) -> Self {
        Self { shape, ..self }
    }

    /// Says that computing the result again is cheaper than loading it, if its inputs are numbers.
    pub fn cheap(self) -> Self {
        Self { is_cheap: true, ..self }
    }

    /// Adds a user's declarations, and the packed arrays that they read as `load_NAME(i)`.
    pub fn with_snippet(self, snippet: Snippet, tables: Vec<(String, Array)>) -> Self {
        Self { snippet: Some(snippet), tables, ..self }
    }

    /// Lets the expression call the functions of `shaders/array/checks.wgsl`, which report faults.
    ///
    /// As with any snippet, it is never evaluated on the padding past the last element.
    pub fn with_checks(self) -> Self {
        static CHECKS: LazyLock<Snippet> =
            LazyLock::new(|| Snippet::new(include_str!("../../../shaders/array/checks.wgsl"), "checked_"));
        self.with_snippet(CHECKS.clone(), Vec::new())
    }

    /// Gives the lazy array of `dtype` that the formula makes of these inputs, which it broadcasts.
    pub fn apply(self, inputs: &[&Array], dtype: DType) -> Result<Array> {
        let shapes: Vec<&[usize]> = inputs.iter().map(|input| input.shape()).collect();
        let shape = broadcast_shapes(&[&broadcast_shapes(&shapes)?, self.shape])?;
        let mut expression =
            self.expression.replace('$', family(inputs.first().map_or(dtype, |first| first.dtype())));
        let (mut parameters, mut values) = (String::new(), String::new());
        for (position, input) in inputs.iter().enumerate() {
            let (name, dtype) = (Self::name_of(position), input.dtype());
            parameters += &format!(", {name}_words: {}", words_type(dtype));
            values += &match self.is_on_values {
                true => format!("let {name}: {} = value_{dtype}({name}_words); ", value_type(dtype)),
                false => format!("let {name} = {name}_words; "),
            };
        }
        if self.is_on_values {
            let gpu = Gpu::current()?;
            inputs
                .iter()
                .map(|input| input.dtype())
                .chain([dtype])
                .try_for_each(|dtype| gpu.require(dtype))?;
            expression = format!("words_{dtype}({expression})");
        }
        let text =
            format!("(i: u32{parameters}) -> {} {{ {values}return {expression}; }}", words_type(dtype));
        let (tables, whole): (Vec<String>, Vec<Array>) = self.tables.into_iter().unzip();
        let inputs = inputs.iter().map(|input| input.broadcast_to(&shape)).chain(whole.into_iter().map(Ok));
        let inlined_tokens =
            inlined_tokens(&text) + self.snippet.as_ref().map_or(0, |snippet| snippet.inlined_tokens);
        let function = Function { text, snippet: self.snippet, tables, inlined_tokens };
        Array::lazy(Work::Map(function), inputs.collect::<Result<_>>()?, &shape, dtype, self.is_cheap)
    }

    /// The name by which an expression calls input number `position`.
    pub fn name_of(position: usize) -> String {
        ["a", "b", "c", "d", "e", "f", "g", "h"]
            .get(position)
            .map_or(format!("input{position}"), |name| name.to_string())
    }
}
