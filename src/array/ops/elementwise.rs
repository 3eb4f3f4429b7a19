//! Element-wise arithmetic, with the names of the Python array API standard.

use super::undefined;
use crate::array::expression::Term;
use crate::array::lazy::Formula;
use crate::array::{Array, DType, Expression, Number};
use crate::{Error, Gpu, Result};

/// The type that a function computes in, given the common type of its arguments.
#[derive(Clone, Copy)]
pub(super) enum Takes {
    Any,
    /// Truth values count as `i8`.
    Numbers,
    Floats,
    Fractions,
}

#[derive(Clone, Copy)]
pub(super) enum Gives {
    Same,
    Truth,
    Real,
}

/// Applies the first of `cases` whose letters include the kind of the type computed in.
pub(super) fn apply(
    name: &str,
    terms: &[Term],
    takes: Takes,
    gives: Gives,
    cases: &[(&str, &str)],
) -> Result<Array> {
    let dtype = match (takes, Term::common_type(terms)?) {
        (Takes::Numbers, DType::Bool) => DType::I8,
        (Takes::Floats, common) => common.for_float_function()?,
        (Takes::Fractions, common) => common.for_fraction()?,
        (_, common) => common,
    };
    let case = cases.iter().find(|(kinds, _)| kinds.contains(dtype.kind()));
    let (_, expression) = case.ok_or_else(|| undefined(name, dtype))?;
    let inputs = terms.iter().map(|term| term.cast(dtype)).collect::<Result<Vec<_>>>()?;
    let result = match gives {
        Gives::Same => dtype,
        Gives::Truth => DType::Bool,
        Gives::Real => dtype.real(),
    };
    if *expression == "a" && result == dtype {
        return Ok(inputs[0].clone());
    }
    let is_rough =
        *expression == "a / b" && dtype.widened() == DType::F32 && !Gpu::current()?.adapter().is_software();
    let expression = if is_rough { "quotient_f32(a, b)" } else { expression };
    // A compiler that sees one variable twice turns `a - a` into 0, even for infinity.
    let is_twice = matches!(&inputs[..], [a, b] if a.shares_memory(b) && dtype.is_inexact());
    let expression = match expression.strip_suffix(" b").filter(|start| is_twice && !start.ends_with('*')) {
        Some(start) => format!("{start} value_{dtype}(words_{dtype}(b))"),
        None => expression.to_string(),
    };
    Formula::on_values(&expression).apply(&inputs.iter().collect::<Vec<_>>(), result)
}

/// Each row is a function's name and arguments, the rules for its types, and its WGSL for each kind
/// of type: `b`ool, signed `i`nteger, `u`nsigned, `f`loat and `c`omplex.
macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident($($argument:ident),+) $takes:ident $gives:ident { $($kinds:literal: $wgsl:literal),+ })*) => {$(
        $(#[$doc])*
        pub fn $name($($argument: impl Into<Expression>),+) -> Expression {
            let terms: Result<Vec<Term>> = [$($argument.into().0),+].into_iter().collect();
            let cases = [$(($kinds, $wgsl)),+];
            terms.and_then(|terms| apply(stringify!($name), &terms, Takes::$takes, Gives::$gives, &cases)).into()
        }
    )*};
}

pub(super) use functions;

functions! {
    /// `a + b`. Integers wrap.
    add(a, b) Any Same { "b": "a | b", "iufc": "a + b" }
    /// `a - b`. Integers wrap.
    subtract(a, b) Any Same { "iufc": "a - b" }
    /// `a * b`. Integers wrap.
    multiply(a, b) Any Same { "b": "a & b", "iuf": "a * b", "c": "multiply_$(a, b)" }
    /// `a / b`. Integers give the default float.
    divide(a, b) Fractions Same { "f": "a / b", "c": "divide_$(a, b)" }
    /// The quotient, rounded down. An integer divided by zero gives zero.
    floor_divide(a, b) Numbers Same { "iuf": "floor_divide_$(a, b)" }
    /// `a % b`: the remainder with the sign of `b`.
    remainder(a, b) Numbers Same { "iuf": "remainder_$(a, b)" }
    /// The remainder with the sign of `a`.
    fmod(a, b) Numbers Same { "iuf": "fmod_$(a, b)" }
    /// `-a`.
    negative(a) Any Same { "u": "~a + 1", "i": "-a", "f": "negate_if_$(a, true)", "c": "-a" }
    /// The magnitude.
    abs(a) Any Real { "bu": "a", "if": "abs(a)", "c": "abs_$(a)" }
    /// -1, 0 or 1; for a complex number, its direction.
    sign(a) Any Same { "iufc": "sign_$(a)" }
    /// `a * a`.
    square(a) Numbers Same { "iufc": "multiply_$(a, a)" }
    /// The greater of the two, or NaN if either is.
    maximum(a, b) Any Same { "b": "a | b", "iuf": "maximum_$(a, b)" }
    /// The lesser of the two, or NaN if either is.
    minimum(a, b) Any Same { "b": "a & b", "iuf": "minimum_$(a, b)" }
    /// The greater of the two, skipping a NaN.
    fmax(a, b) Any Same { "b": "a | b", "iu": "max(a, b)", "f": "fmax_$(a, b)" }
    /// The lesser of the two, skipping a NaN.
    fmin(a, b) Any Same { "b": "a & b", "iu": "min(a, b)", "f": "fmin_$(a, b)" }
    /// The magnitude of `a` with the sign of `b`.
    copysign(a, b) Floats Same { "f": "copysign_$(a, b)" }

    /// Rounds down.
    floor(a) Any Same { "biu": "a", "f": "floor(a)" }
    /// Rounds up.
    ceil(a) Any Same { "biu": "a", "f": "ceil(a)" }
    /// Rounds toward zero.
    trunc(a) Any Same { "biu": "a", "f": "trunc(a)" }
    /// Rounds to the nearest whole number, and halves to the even one.
    round(a) Any Same { "biu": "a", "fc": "round_$(a)" }

    /// The square root.
    sqrt(a) Floats Same { "fc": "sqrt_$(a)" }
    /// `sqrt(a * a + b * b)`, without overflow on the way.
    hypot(a, b) Floats Same { "f": "hypot_$(a, b)" }
    /// e to the power of `a`.
    exp(a) Floats Same { "fc": "exp_$(a)" }
    /// 2 to the power of `a`.
    exp2(a) Floats Same { "fc": "exp2_$(a)" }
    /// `exp(a) - 1`, exact also near zero.
    expm1(a) Floats Same { "fc": "expm1_$(a)" }
    /// The natural logarithm.
    log(a) Floats Same { "fc": "log_$(a)" }
    /// The logarithm to the base 2.
    log2(a) Floats Same { "fc": "log2_$(a)" }
    /// The logarithm to the base 10.
    log10(a) Floats Same { "fc": "log10_$(a)" }
    /// `log(1 + a)`, exact also near zero if `a` is real.
    log1p(a) Floats Same { "fc": "log1p_$(a)" }
    /// `log(exp(a) + exp(b))`, without overflow on the way.
    logaddexp(a, b) Floats Same { "f": "logaddexp_$(a, b)" }

    /// The sine of an angle in radians.
    sin(a) Floats Same { "fc": "sin_$(a)" }
    /// The cosine of an angle in radians.
    cos(a) Floats Same { "fc": "cos_$(a)" }
    /// The tangent of an angle in radians.
    tan(a) Floats Same { "fc": "tan_$(a)" }
    /// The inverse sine, in radians.
    asin(a) Floats Same { "f": "asin_$(a)" }
    /// The inverse cosine, in radians.
    acos(a) Floats Same { "f": "acos_$(a)" }
    /// The inverse tangent, in radians.
    atan(a) Floats Same { "f": "atan_$(a)" }
    /// The angle of the point (x, y), from -π to π.
    atan2(y, x) Floats Same { "f": "atan2_$(a, b)" }
    /// The hyperbolic sine.
    sinh(a) Floats Same { "fc": "sinh_$(a)" }
    /// The hyperbolic cosine.
    cosh(a) Floats Same { "fc": "cosh_$(a)" }
    /// The hyperbolic tangent.
    tanh(a) Floats Same { "fc": "tanh_$(a)" }
    /// The inverse hyperbolic sine.
    asinh(a) Floats Same { "f": "asinh_$(a)" }
    /// The inverse hyperbolic cosine.
    acosh(a) Floats Same { "f": "acosh_$(a)" }
    /// The inverse hyperbolic tangent.
    atanh(a) Floats Same { "f": "atanh_$(a)" }

    /// The real part.
    real(a) Any Real { "biuf": "a", "c": "a.x" }
    /// The imaginary part.
    imag(a) Any Real { "b": "false", "iuf": "$()", "c": "a.y" }
    /// The complex conjugate.
    conj(a) Any Same { "biuf": "a", "c": "conj_$(a)" }
    /// The phase, in radians.
    angle(a) Floats Real { "f": "atan2_$(0, a)", "c": "angle_$(a)" }

    /// `a & b`.
    bitwise_and(a, b) Any Same { "biu": "a & b" }
    /// `a | b`.
    bitwise_or(a, b) Any Same { "biu": "a | b" }
    /// `a ^ b`.
    bitwise_xor(a, b) Any Same { "b": "a != b", "iu": "a ^ b" }
    /// `!a`: NumPy's `~a`.
    bitwise_invert(a) Any Same { "b": "!a", "iu": "~a" }
    /// `a << b`. A count past the type's width gives zero.
    bitwise_left_shift(a, b) Numbers Same { "iu": "shift_left_$(a, b)" }
    /// `a >> b`, keeping the sign.
    bitwise_right_shift(a, b) Numbers Same { "iu": "shift_right_$(a, b)" }
}

/// `a` to the power of `b`. A negative power of an integer is an error if `b` is a number, and is
/// cut toward zero if `b` is an array.
pub fn pow(a: impl Into<Expression>, b: impl Into<Expression>) -> Expression {
    let power = |terms: [Term; 2]| {
        let is_inexact = Term::common_type(&terms)?.is_inexact();
        let cases: &[_] = match terms[1] {
            Term::Number(Number::Integer(..0)) if !is_inexact => {
                return Err(Error::of_type(
                    "an integer has no negative powers; convert it to a float with `astype`",
                ));
            }
            Term::Number(Number::Integer(2) | Number::Float(2.0)) => &[("iufc", "multiply_$(a, a)")],
            Term::Number(Number::Float(0.5)) => &[("fc", "sqrt_$(a)")],
            _ => &[("iufc", "pow_$(a, b)")],
        };
        apply("pow", &terms, Takes::Numbers, Gives::Same, cases)
    };
    a.into().0.and_then(|a| power([a, b.into().0?])).into()
}

/// Limits `a` to the range from `least` to `most`.
pub fn clip(
    a: impl Into<Expression>,
    least: impl Into<Expression>,
    most: impl Into<Expression>,
) -> Expression {
    // As in NumPy, a bound that an integer type cannot reach is no bound.
    let reachable = |bound: Term, array: &Term| match (&bound, array) {
        (Term::Number(Number::Integer(bound)), Term::Array(array)) => {
            let (least, most) = array.dtype().integer_range().unwrap_or((*bound, *bound));
            Term::Number(Number::Integer(*bound.clamp(&least, &most)))
        }
        _ => bound,
    };
    let clipped = |a: Term| {
        let terms = [a.clone(), reachable(least.into().0?, &a), reachable(most.into().0?, &a)];
        apply("clip", &terms, Takes::Any, Gives::Same, &[("iuf", "minimum_$(maximum_$(a, b), c)")])
    };
    a.into().0.and_then(clipped).into()
}

/// The complex numbers with these parts.
pub fn complex(real: impl Into<Expression>, imaginary: impl Into<Expression>) -> Expression {
    let joined = |terms: [Term; 2]| {
        let common = Term::common_type(&terms)?;
        if common.is_complex() {
            return Err(undefined("complex", common));
        }
        let dtype = common.for_float_function()?.complex();
        let [real, imaginary] = [terms[0].cast(dtype.real())?, terms[1].cast(dtype.real())?];
        Formula::on_values("vec2(a, b)").apply(&[&real, &imaginary], dtype)
    };
    real.into().0.and_then(|real| joined([real, imaginary.into().0?])).into()
}
