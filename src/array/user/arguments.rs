//! The arguments of a user's kernel.

use crate::Result;
use crate::array::expression::Term;
use crate::array::{Array, Expression};

/// One array, a tuple of up to twelve arrays and numbers, or a `Vec<Expression>`.
#[derive(Debug)]
pub struct Arguments(Vec<Expression>);

impl Arguments {
    pub(in crate::array) fn terms(self) -> Result<Vec<Term>> {
        self.0.into_iter().map(|argument| argument.0).collect()
    }
}

impl From<()> for Arguments {
    fn from((): ()) -> Self {
        Self(Vec::new())
    }
}

impl From<Vec<Expression>> for Arguments {
    fn from(arguments: Vec<Expression>) -> Self {
        Self(arguments)
    }
}

impl From<&Array> for Arguments {
    fn from(array: &Array) -> Self {
        Self(vec![array.into()])
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Into<Expression>, $($rest: Into<Expression>),*> From<($first, $($rest,)*)> for Arguments {
            #[allow(non_snake_case, reason = "each value is named after its type")]
            fn from(($first, $($rest,)*): ($first, $($rest,)*)) -> Self {
                Self(vec![$first.into(), $($rest.into()),*])
            }
        }

        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L);
