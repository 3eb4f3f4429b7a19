//! A node's settings: each has a type, a unit, a range and a field that holds it.

use std::fmt;
use std::path::PathBuf;

use crate::array::DType;
use crate::{Error, Result};

/// A parameter's value. Text is parsed as the parameter's type requires.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// No value, for a parameter that may be left out.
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

/// A type that a parameter's field can have.
pub trait ParameterType: Sized + 'static {
    /// What to give, such as `a whole number`.
    fn expected() -> String;

    /// `None` if `value` is not of this type.
    fn from_value(value: &Value) -> Option<Self>;

    /// The inverse of [`ParameterType::from_value`].
    fn to_value(&self) -> Value;
}

macro_rules! parameter_type {
    ($type:ty, $expected:expr, |$text:ident| $parse:expr, |$this:ident| $show:expr) => {
        impl ParameterType for $type {
            fn expected() -> String {
                $expected.into()
            }

            fn from_value(value: &Value) -> Option<Self> {
                let $text = Some(value).filter(|value| **value != Value::Unset)?.to_string();
                $parse
            }

            fn to_value(&self) -> Value {
                let $this = self;
                $show.into()
            }
        }
    };
}

parameter_type!(
    f64,
    "a number",
    |text| text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
    |this| *this
);
parameter_type!(u32, "a whole number", |text| text.trim().parse().ok(), |this| *this);
parameter_type!(bool, "true or false", |text| text.trim().to_lowercase().parse().ok(), |this| *this);
parameter_type!(String, "text", |text| Some(text), |this| this.as_str());
parameter_type!(PathBuf, "a file", |text| Some(text.into()), |this| this.display().to_string());
parameter_type!(
    DType,
    format!("one of {}", DType::PIXELS.iter().map(|dtype| dtype.name()).collect::<Vec<_>>().join(", ")),
    |text| text.parse().ok().filter(|dtype| DType::PIXELS.contains(dtype)),
    |this| this.name()
);

impl<T: ParameterType> ParameterType for Option<T> {
    fn expected() -> String {
        T::expected()
    }

    fn from_value(value: &Value) -> Option<Self> {
        if *value == Value::Unset { Some(None) } else { T::from_value(value).map(Some) }
    }

    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::Unset, T::to_value)
    }
}

/// What a user is told about a parameter.
#[derive(Clone, Debug)]
pub struct ParameterInfo {
    name: String,
    help: String,
    kind: String,
    unit: Option<String>,
    range: Option<(f64, f64)>,
    choices: Vec<String>,
    pub(super) initial: Value,
}

impl ParameterInfo {
    /// The name, in kebab case.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it does.
    pub fn help(&self) -> &str {
        &self.help
    }

    /// The value that the node had when it was described: in the registry, the default.
    pub fn initial(&self) -> &Value {
        &self.initial
    }

    /// The values that it takes, in words, with range and unit.
    pub fn expected(&self) -> String {
        let unit = self.unit.as_ref().map(|unit| format!(" ({unit})")).unwrap_or_default();
        match self.range {
            _ if !self.choices.is_empty() => format!("one of {}", self.choices.join(", ")),
            Some((least, most)) => format!("{} from {least} to {most}{unit}", self.kind),
            None => format!("{}{unit}", self.kind),
        }
    }

    fn refuse(&self, value: &Value) -> Error {
        Error::Parameter { name: self.name.clone(), value: value.to_string(), expected: self.expected() }
    }
}

/// One setting of a node of type `N`, tied to the field that holds it.
pub struct Parameter<N> {
    pub(super) info: ParameterInfo,
    field: Box<dyn Field<N>>,
}

trait Field<N>: Send {
    fn get(&self, node: &mut N) -> Value;
    fn set(&self, node: &mut N, value: &Value) -> Option<()>;
    fn normalize(&self, value: &Value) -> Option<Value>;
}

impl<N, T: ParameterType> Field<N> for fn(&mut N) -> &mut T {
    fn get(&self, node: &mut N) -> Value {
        self(node).to_value()
    }

    fn set(&self, node: &mut N, value: &Value) -> Option<()> {
        T::from_value(value).map(|value| *self(node) = value)
    }

    fn normalize(&self, value: &Value) -> Option<Value> {
        T::from_value(value).as_ref().map(T::to_value)
    }
}

impl<N: 'static> Parameter<N> {
    /// A parameter whose type is that of the `field`.
    pub fn new<T: ParameterType>(name: &str, help: &str, field: fn(&mut N) -> &mut T) -> Self {
        let info = ParameterInfo {
            name: name.into(),
            help: help.into(),
            kind: T::expected(),
            unit: None,
            range: None,
            choices: Vec::new(),
            initial: Value::Unset,
        };
        Self { info, field: Box::new(field) }
    }

    /// Names the unit.
    #[must_use]
    pub fn unit(mut self, unit: &str) -> Self {
        self.info.unit = Some(unit.into());
        self
    }

    /// Limits a number; both ends are allowed.
    #[must_use]
    pub fn range(mut self, least: f64, most: f64) -> Self {
        self.info.range = Some((least, most));
        self
    }

    /// Limits text to these lower-case names. Users may type them in any case.
    #[must_use]
    pub fn choices<'a>(mut self, choices: impl IntoIterator<Item = &'a str>) -> Self {
        self.info.choices = choices.into_iter().map(String::from).collect();
        self
    }

    pub(super) fn get(&self, node: &mut N) -> Value {
        self.field.get(node)
    }

    pub(super) fn set(&self, node: &mut N, given: &Value) -> Result<()> {
        let info = &self.info;
        let mut value = self.field.normalize(given).ok_or_else(|| info.refuse(given))?;
        match (&mut value, info.range) {
            (Value::Number(number), Some((least, most))) if !(least..=most).contains(number) => {
                return Err(info.refuse(given));
            }
            (Value::Text(text), _) if !info.choices.is_empty() => {
                *text = text.trim().to_lowercase().replace('_', "-");
                if !info.choices.contains(text) {
                    return Err(info.refuse(given));
                }
            }
            _ => {}
        }
        self.field.set(node, &value).ok_or_else(|| info.refuse(given))
    }
}
