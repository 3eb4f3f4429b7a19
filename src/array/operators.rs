//! Rust's operators on arrays and expressions. `/` always gives a float, and `%` has the sign of
//! the divisor, as in Python.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Shl, Shr, Sub};

use super::ops::elementwise as functions;
use super::{Array, Expression};

macro_rules! binary {
    ($($operator:ident $method:ident $function:ident,)*) => {$(
        binary!(@left $operator $method $function: Array, &Array, Expression);
        // Only one integer and one float type may stand on the left, so that literals need no suffix.
        binary!(@number $operator $method $function i32: Array, &Array, Expression);
        binary!(@number $operator $method $function f64: Array, &Array, Expression);
    )*};
    (@left $operator:ident $method:ident $function:ident: $($left:ty),*) => {$(
        impl<Right: Into<Expression>> $operator<Right> for $left {
            type Output = Expression;

            fn $method(self, right: Right) -> Expression {
                functions::$function(self, right)
            }
        }
    )*};
    (@number $operator:ident $method:ident $function:ident $number:ty: $($right:ty),*) => {$(
        impl $operator<$right> for $number {
            type Output = Expression;

            fn $method(self, right: $right) -> Expression {
                functions::$function(self, right)
            }
        }
    )*};
}

binary! {
    Add add add,
    Sub sub subtract,
    Mul mul multiply,
    Div div divide,
    Rem rem remainder,
    BitAnd bitand bitwise_and,
    BitOr bitor bitwise_or,
    BitXor bitxor bitwise_xor,
    Shl shl bitwise_left_shift,
    Shr shr bitwise_right_shift,
}

macro_rules! unary {
    ($operator:ident $method:ident $function:ident: $($operand:ty),*) => {$(
        impl $operator for $operand {
            type Output = Expression;

            fn $method(self) -> Expression {
                functions::$function(self)
            }
        }
    )*};
}

unary!(Neg neg negative: Array, &Array, Expression);
unary!(Not not bitwise_invert: Array, &Array, Expression);
