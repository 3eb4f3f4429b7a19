//! One number, truth value or piece of text.

use std::fmt;

/// A parameter's value, or a cell of [`Measurements`](crate::Measurements). For a parameter, text
/// is parsed as its type requires.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// No value: a parameter that is left out, or an empty cell.
    Unset,
    /// True or false.
    Bool(bool),
    /// A number, whole or not.
    Number(f64),
    /// A name, a path or any other value as it was typed.
    Text(String),
}

macro_rules! value_from {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(bool => Bool, f64 => Number, f32 => Number, i32 => Number, u32 => Number, &str => Text, String => Text);

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unset => f.write_str("unset"),
            Self::Bool(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
        }
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Unset, T::into)
    }
}
