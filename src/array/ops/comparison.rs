//! Element-wise comparisons and logic.

use super::elementwise::{Gives, Takes, abs, apply, functions};
use crate::Result;
use crate::array::expression::{Term, promoted};
use crate::array::lazy::Formula;
use crate::array::{Array, DType, Expression, Number, asarray, zeros};

functions! {
    /// Whether it is NaN.
    isnan(a) Any Truth { "biu": "false", "fc": "is_nan_$(a)" }
    /// Whether it is infinite.
    isinf(a) Any Truth { "biu": "false", "fc": "is_inf_$(a)" }
    /// Whether it is neither NaN nor infinite.
    isfinite(a) Any Truth { "biu": "true", "fc": "is_finite_$(a)" }
    /// Whether its sign is negative, as that of -0.0 is.
    signbit(a) Any Truth { "bu": "false", "i": "a < 0", "f": "sign_bit_$(a)" }
}

macro_rules! comparisons {
    ($($(#[$doc:meta])* $name:ident { $($kinds:literal: $wgsl:literal),+ })*) => {$(
        $(#[$doc])*
        pub fn $name(a: impl Into<Expression>, b: impl Into<Expression>) -> Expression {
            let terms = a.into().0.and_then(|a| comparable([a, b.into().0?]));
            let cases = [$(($kinds, $wgsl)),+];
            terms.and_then(|terms| apply(stringify!($name), &terms, Takes::Numbers, Gives::Truth, &cases)).into()
        }
    )*};
}

comparisons! {
    /// Whether `a == b`. NaN equals nothing.
    equal { "iu": "a == b", "fc": "equal_$(a, b)" }
    /// Whether `a != b`.
    not_equal { "iu": "a != b", "fc": "!equal_$(a, b)" }
    /// Whether `a < b`.
    less { "iu": "a < b", "f": "less_$(a, b)" }
    /// Whether `a <= b`.
    less_equal { "iu": "a <= b", "f": "less_equal_$(a, b)" }
    /// Whether `a > b`.
    greater { "iu": "a > b", "f": "less_$(b, a)" }
    /// Whether `a >= b`.
    greater_equal { "iu": "a >= b", "f": "less_equal_$(b, a)" }
}

/// Replaces integers that have no exact common type by others in the same order.
fn comparable(mut terms: [Term; 2]) -> Result<[Term; 2]> {
    for (one, other) in [(0, 1), (1, 0)] {
        let (first, second) = match (&terms[one], &terms[other]) {
            (Term::Array(array), Term::Number(number @ Number::Integer(value)))
                if !number.fits(array.dtype()) =>
            {
                (zeros(array.shape(), DType::I8)?, Array::scalar(Number::Integer(value.signum()), DType::I8)?)
            }
            (Term::Array(signed), Term::Array(unsigned))
                if signed.dtype().is_signed_integer() && unsigned.dtype() == DType::U64 =>
            {
                let is_negative = asarray(less(signed, 0))?;
                (
                    asarray(where_(&is_negative, 0, signed.astype(DType::U64)))?,
                    asarray(where_(&is_negative, 1, unsigned))?,
                )
            }
            _ => continue,
        };
        (terms[one], terms[other]) = (Term::Array(first), Term::Array(second));
    }
    Ok(terms)
}

fn truth(value: impl Into<Expression>) -> Expression {
    asarray(value).and_then(|array| array.astype(DType::Bool)).into()
}

/// Whether both are not zero.
pub fn logical_and(a: impl Into<Expression>, b: impl Into<Expression>) -> Expression {
    truth(a) & truth(b)
}

/// Whether either is not zero.
pub fn logical_or(a: impl Into<Expression>, b: impl Into<Expression>) -> Expression {
    truth(a) | truth(b)
}

/// Whether exactly one is not zero.
pub fn logical_xor(a: impl Into<Expression>, b: impl Into<Expression>) -> Expression {
    truth(a) ^ truth(b)
}

/// Whether it is zero.
pub fn logical_not(a: impl Into<Expression>) -> Expression {
    !truth(a)
}

/// `a` where `condition` is not zero, and else `b`: NumPy's `where`.
pub fn where_(
    condition: impl Into<Expression>,
    a: impl Into<Expression>,
    b: impl Into<Expression>,
) -> Expression {
    let chosen = |condition: Array| {
        let (a, b) = promoted(a, b)?;
        Formula::on_words("select(c, b, a != 0u)").apply(&[&condition, &a, &b], a.dtype())
    };
    asarray(truth(condition)).and_then(chosen).into()
}

/// Whether `abs(a - b) <= absolute + relative * abs(b)`. Infinities are close only to themselves.
pub fn isclose(
    a: impl Into<Expression>,
    b: impl Into<Expression>,
    relative: f64,
    absolute: f64,
) -> Expression {
    let close = |(a, b): (Array, Array)| {
        let dtype = a.dtype().for_fraction()?;
        let (a, b) = (a.astype(dtype)?, b.astype(dtype)?);
        asarray((less_equal(abs(&a - &b), absolute + relative * abs(&b)) & isfinite(&b)) | equal(&a, &b))
    };
    promoted(a, b).and_then(close).into()
}
