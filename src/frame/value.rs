//! A number, a truth value, a piece of text, or a list of those.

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
    /// Several values, such as the coordinates of a point, or rows that are lists themselves.
    List(Vec<Value>),
}

impl Value {
    /// A name from Rust code, such as `LeftToRight`, as users type it: `left-to-right`.
    pub fn kebab_case(name: &str) -> Self {
        heck::ToKebabCase::to_kebab_case(name).into()
    }

    /// The shortest decimal that means this number, so that 0.1 does not become 0.10000000149.
    pub fn decimal(number: f32) -> Self {
        Self::Number(number.to_string().parse().unwrap_or(number.into()))
    }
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
            Self::List(items) => {
                let has_rows = items.iter().any(|item| matches!(item, Self::List(_)));
                let texts: Vec<String> = items.iter().map(ToString::to_string).collect();
                // One row ends with its mark, so that it is not read back as a plain list.
                let end = if has_rows && items.len() == 1 { ";" } else { "" };
                // Without a space, the pair `0,25` could be taken for a number with a decimal comma.
                let is_like_a_fraction = matches!(items[..], [Self::Number(0.0), _]);
                let between = if has_rows {
                    ";"
                } else if is_like_a_fraction {
                    ", "
                } else {
                    ","
                };
                write!(f, "{}{end}", texts.join(between))
            }
        }
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Unset, T::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(T::into).collect())
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}
