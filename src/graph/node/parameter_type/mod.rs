//! The types that a parameter's field can have, and how a value becomes each.
//!
//! A value of the right type is taken as it is. Only text, as from the command line, is parsed.

mod lists;

use std::path::PathBuf;

pub use lists::Numbers;

use crate::frame::Quantity;
use crate::{DType, Value};

/// The kind of control that suits a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParameterKind {
    /// Any number.
    Number,
    /// A whole number.
    Whole,
    /// True or false.
    Flag,
    /// A file. In a pipeline file it is relative to that, and the viewer watches it for changes.
    Path,
    /// Any other text, or one of some names.
    Text,
    /// A [`Value::List`] of any length.
    List,
    /// A position: a [`Value::List`] of two or three numbers.
    Point,
}

/// A type that a parameter's field can have.
pub trait ParameterType: Sized + 'static {
    /// The kind of control that suits it.
    const KIND: ParameterKind = ParameterKind::Text;

    /// What to give, such as `a whole number`.
    fn expected() -> String;

    /// The names that it takes, if it takes nothing else.
    fn choices() -> Vec<String> {
        Vec::new()
    }

    /// Takes a value of this type, or text that spells one. Anything else gives `None`.
    fn from_value(value: &Value) -> Option<Self>;

    /// The inverse of [`ParameterType::from_value`].
    fn to_value(&self) -> Value;
}

impl ParameterType for f64 {
    const KIND: ParameterKind = ParameterKind::Number;

    fn expected() -> String {
        "a number".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        let number = match value {
            Value::Number(number) => *number,
            Value::Text(text) => text.trim().parse().ok()?,
            _ => return None,
        };
        number.is_finite().then_some(number)
    }

    fn to_value(&self) -> Value {
        (*self).into()
    }
}

impl ParameterType for Quantity {
    fn expected() -> String {
        format!("one of {}", Self::choices().join(", "))
    }

    fn choices() -> Vec<String> {
        Self::NAMED.map(|quantity| quantity.name().into()).into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        Self::named(&value.to_string())
    }

    fn to_value(&self) -> Value {
        self.name().into()
    }
}

impl ParameterType for f32 {
    const KIND: ParameterKind = ParameterKind::Number;

    fn expected() -> String {
        f64::expected()
    }

    fn from_value(value: &Value) -> Option<Self> {
        f64::from_value(value).map(|number| number as f32).filter(|number| number.is_finite())
    }

    /// The shortest decimal that means this number, so that 0.1 is within a range that ends at 0.1.
    fn to_value(&self) -> Value {
        Value::decimal(*self)
    }
}

macro_rules! whole_numbers {
    ($($whole:ty),*) => {$(
        impl ParameterType for $whole {
            const KIND: ParameterKind = ParameterKind::Whole;

            fn expected() -> String {
                "a whole number".into()
            }

            fn from_value(value: &Value) -> Option<Self> {
                let number = f64::from_value(value)?;
                (f64::from(number as Self) == number).then_some(number as Self)
            }

            fn to_value(&self) -> Value {
                (*self).into()
            }
        }
    )*};
}

whole_numbers!(u32, i32);

impl ParameterType for bool {
    const KIND: ParameterKind = ParameterKind::Flag;

    fn expected() -> String {
        "true or false".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Bool(flag) => Some(*flag),
            Value::Number(number @ (0.0 | 1.0)) => Some(*number == 1.0),
            Value::Text(text) => match text.trim().to_lowercase().as_str() {
                "true" | "yes" | "on" | "1" => Some(true),
                "false" | "no" | "off" | "0" => Some(false),
                _ => None,
            },
            _ => None,
        }
    }

    fn to_value(&self) -> Value {
        (*self).into()
    }
}

impl ParameterType for String {
    fn expected() -> String {
        "text".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        (*value != Value::Unset).then(|| value.to_string())
    }

    fn to_value(&self) -> Value {
        self.as_str().into()
    }
}

impl ParameterType for PathBuf {
    const KIND: ParameterKind = ParameterKind::Path;

    fn expected() -> String {
        "a file".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        String::from_value(value).map(Self::from)
    }

    fn to_value(&self) -> Value {
        self.display().to_string().into()
    }
}

impl ParameterType for DType {
    fn expected() -> String {
        "a type".into()
    }

    fn choices() -> Vec<String> {
        Self::PIXELS.iter().map(|dtype| dtype.name().into()).collect()
    }

    fn from_value(value: &Value) -> Option<Self> {
        String::from_value(value)?.parse().ok().filter(|dtype| Self::PIXELS.contains(dtype))
    }

    fn to_value(&self) -> Value {
        self.name().into()
    }
}

impl<T: ParameterType> ParameterType for Option<T> {
    const KIND: ParameterKind = T::KIND;

    fn expected() -> String {
        T::expected()
    }

    fn choices() -> Vec<String> {
        T::choices()
    }

    fn from_value(value: &Value) -> Option<Self> {
        if *value == Value::Unset { Some(None) } else { T::from_value(value).map(Some) }
    }

    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::Unset, T::to_value)
    }
}
