//! A user's element-wise function.

use super::Arguments;
use super::snippet::{self, Snippet};
use crate::array::compose::Wgsl;
use crate::array::expression::Term;
use crate::array::lazy::{Formula, value_type};
use crate::array::{Array, DType, Expression};
use crate::{Error, Result};

/// A WGSL expression as an element-wise function, with broadcasting. It is lazy and fuses like the
/// built-in ones, and is compiled once for each set of types.
///
/// The arguments' common type is `T`, and `i` is the element's number in C order. Types under 32
/// bits are widened, and a complex number is a `vec2`. `docs/arrays.md` lists functions such as
/// `sin_T`, which also work in `f64`.
///
/// ```
/// use cineflow::array::{ElementwiseKernel, asarray};
///
/// let squared_distance = ElementwiseKernel::new("x, y", "(x - y) * (x - y)");
/// assert_eq!(*asarray(squared_distance.call(([1f32, 5.0], 2)))?.read::<f32>()?, [1.0, 9.0]);
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ElementwiseKernel {
    parameters: String,
    expression: String,
    pub(super) preamble: Wgsl,
    result: Option<DType>,
}

impl ElementwiseKernel {
    /// `parameters` are names with commas between. One with a type, as in `gain: f32`, is converted
    /// to that and has no say in `T`.
    pub fn new(parameters: &str, expression: &str) -> Self {
        Self {
            parameters: parameters.into(),
            expression: expression.into(),
            preamble: "".into(),
            result: None,
        }
    }

    /// Adds functions and constants for the expression to use. They may use `T` too.
    pub fn preamble(self, wgsl: impl Into<Wgsl>) -> Self {
        Self { preamble: wgsl.into(), ..self }
    }

    /// Sets the result's type, which is otherwise `T`.
    pub fn returns(self, dtype: DType) -> Self {
        Self { result: Some(dtype), ..self }
    }

    /// Applies it to one argument for each parameter.
    pub fn call(&self, arguments: impl Into<Arguments>) -> Expression {
        self.apply(arguments.into()).map(|(result, _)| result).into()
    }

    /// The result, and `T`.
    pub(super) fn apply(&self, Arguments(arguments): Arguments) -> Result<(Array, DType)> {
        let parameters = parse(&self.parameters)?;
        if parameters.len() != arguments.len() {
            return Err(Error::invalid(format!(
                "the kernel over `{}` got {} arguments; give it {}",
                self.parameters,
                arguments.len(),
                parameters.len()
            )));
        }
        let terms = arguments.into_iter().map(|argument| argument.0).collect::<Result<Vec<_>>>()?;
        let untyped = terms.iter().zip(&parameters).filter(|(_, (_, dtype))| dtype.is_none());
        let generic = match &untyped.map(|(term, _)| term.clone()).collect::<Vec<_>>()[..] {
            [] => self.result.or(parameters.first().and_then(|(_, dtype)| *dtype)).unwrap_or(DType::F32),
            untyped => Term::common_type(untyped)?,
        };
        let cast = |(term, (_, dtype)): (&Term, &(&str, Option<DType>))| term.cast(dtype.unwrap_or(generic));
        let inputs = terms.iter().zip(&parameters).map(cast).collect::<Result<Vec<_>>>()?;

        let result = self.result.unwrap_or(generic);
        let gpu = crate::Gpu::current()?;
        inputs.iter().map(Array::dtype).chain([result]).try_for_each(|dtype| gpu.require(dtype))?;
        let declared: String = parameters
            .iter()
            .zip(&inputs)
            .map(|((name, _), input)| format!(", {name}: {}", value_type(input.dtype())))
            .collect();
        let function = snippet::function(&format!("cf_element(i: u32{declared})"), &self.expression, result)?;
        let Snippet { text, prefix } =
            Snippet::checked(&self.preamble, &function, &format!("`{}`", self.expression), "", generic)?;
        let passed: String =
            (0..inputs.len()).map(|position| format!(", {}", Formula::name_of(position))).collect();
        let call = format!("{prefix}cf_element(i{passed})");
        Ok((
            Formula::on_values(&call)
                .with_preamble(text)
                .apply(&inputs.iter().collect::<Vec<_>>(), result)?,
            generic,
        ))
    }
}

/// Each parameter's name, and its type unless that is `T`.
fn parse(parameters: &str) -> Result<Vec<(&str, Option<DType>)>> {
    let parameter = |text| {
        let (name, dtype) = str::split_once(text, ':').unwrap_or((text, "T"));
        snippet::check_name(name.trim())?;
        Ok((name.trim(), if dtype.trim() == "T" { None } else { Some(dtype.parse()?) }))
    };
    parameters.split(',').filter(|text| !text.trim().is_empty()).map(parameter).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]
        #[test]
        fn only_plain_names_get_through(text in "([xy1_é ,:;)\n]|f32|T|uint8){0,10}") {
            for (name, _) in super::parse(&text).unwrap_or_default() {
                prop_assert!(!name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
            }
        }
    }
}
