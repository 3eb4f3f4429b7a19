//! The types that a parameter's field can have, and how text becomes each.

use std::path::PathBuf;

use crate::{Color, DType, Value};

/// Which control suits a parameter.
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
    /// Which control suits it.
    const KIND: ParameterKind = ParameterKind::Text;

    /// What to give, such as `a whole number`.
    fn expected() -> String;

    /// The names that it takes, if it takes nothing else.
    fn choices() -> Vec<String> {
        Vec::new()
    }

    /// `None` if `value` is not of this type.
    fn from_value(value: &Value) -> Option<Self>;

    /// The inverse of [`ParameterType::from_value`].
    fn to_value(&self) -> Value;
}

macro_rules! parameter_type {
    ($type:ty: $kind:ident, $expected:expr, |$text:ident| $parse:expr, |$this:ident| $show:expr) => {
        impl ParameterType for $type {
            const KIND: ParameterKind = ParameterKind::$kind;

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
    f64: Number,
    "a number",
    |text| text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
    |this| *this
);
parameter_type!(
    u32: Whole,
    "a whole number",
    |text| text
        .trim()
        .parse()
        .ok()
        .and_then(|number: f64| (f64::from(number as u32) == number).then_some(number as u32)),
    |this| *this
);
parameter_type!(
    bool: Flag,
    "true or false",
    |text| match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    },
    |this| *this
);
parameter_type!(String: Text, "text", |text| Some(text), |this| this.as_str());
parameter_type!(PathBuf: Path, "a file", |text| Some(text.into()), |this| this.display().to_string());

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

impl ParameterType for Vec<Color> {
    fn expected() -> String {
        "colors such as `red` or `#ffa500`, parted by commas or spaces".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        let color = |word: &str| {
            let [red, green, blue, _] = csscolorparser::parse(word).ok()?.to_rgba8();
            // Without `#`, a row of numbers such as `255,128,100` would pass for three colors.
            word.parse::<u32>().is_err().then_some(Color::rgb(red, green, blue))
        };
        let text = String::from_value(value)?;
        let words =
            text.split(|c: char| c.is_whitespace() || ",;".contains(c)).filter(|word| !word.is_empty());
        words.map(color).collect::<Option<Self>>().filter(|colors| !colors.is_empty())
    }

    fn to_value(&self) -> Value {
        let hex = |Color([red, green, blue]): &Color| format!("#{red:02x}{green:02x}{blue:02x}");
        self.iter().map(hex).collect::<Vec<_>>().join(",").into()
    }
}
