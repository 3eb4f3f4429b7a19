//! A node's settings: each has a type, a unit, a range and a field that holds it.

use std::path::{Path, PathBuf};

use std::fmt;

use super::parameter_type::{ParameterKind, ParameterType};
use crate::{Error, Result, Value};

/// What a user is told about a parameter.
#[derive(Clone, Debug)]
pub struct ParameterInfo {
    name: String,
    help: String,
    kind: ParameterKind,
    in_words: String,
    is_optional: bool,
    unit: Option<String>,
    range: Option<(f64, f64)>,
    choices: Vec<String>,
    pub(crate) is_odd: bool,
    pub(super) is_shaping: bool,
    pub(crate) initial: Value,
    /// Given the file that the parameter names, it lists the others that are read with it.
    companions: fn(&Path) -> Vec<PathBuf>,
}

impl ParameterInfo {
    /// The file that it names at first, if it names one, and those that are read with it.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let named = PathBuf::from_value(&self.initial).filter(|_| self.kind == ParameterKind::Path);
        named.map(|file| [(self.companions)(&file), vec![file]].concat()).unwrap_or_default()
    }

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

    /// The kind of control that suits it.
    pub fn kind(&self) -> ParameterKind {
        self.kind
    }

    /// Whether it may be [`Value::Unset`].
    pub fn is_optional(&self) -> bool {
        self.is_optional
    }

    /// Whether it decides what further ports or parameters the node has.
    pub fn is_shaping(&self) -> bool {
        self.is_shaping
    }

    /// The unit of a number.
    pub fn unit(&self) -> Option<&str> {
        self.unit.as_deref()
    }

    /// The least and the greatest number.
    pub fn range(&self) -> Option<(f64, f64)> {
        self.range
    }

    /// The names that it takes, if it takes nothing else.
    pub fn choices(&self) -> &[String] {
        &self.choices
    }

    /// The values that it takes, in words, with range and unit.
    pub fn expected(&self) -> String {
        let unit = self.unit.as_ref().map(|unit| format!(" ({unit})")).unwrap_or_default();
        match self.range {
            _ if !self.choices.is_empty() => format!("one of {}", self.choices.join(", ")),
            // A range that follows an example would read as a part of it.
            Some((least, most)) if self.in_words.contains("such as") => {
                format!("{}; each from {least} to {most}{unit}", self.in_words)
            }
            Some((least, most)) => format!("{} from {least} to {most}{unit}", self.in_words),
            None => format!("{}{unit}", self.in_words),
        }
    }

    fn refuse(&self, value: &Value) -> Error {
        let nearest = Error::nearest(&value.to_string(), self.choices.iter().map(String::as_str));
        let hint = nearest.map(|nearest| format!("; did you mean `{nearest}`?")).unwrap_or_default();
        Error::parameter(&self.name, value, self.expected() + &hint)
    }
}

/// One setting of a node of type `N`, tied to the field that holds it.
pub struct Parameter<N> {
    pub(super) info: ParameterInfo,
    field: Box<dyn Field<N>>,
}

impl<N> fmt::Debug for Parameter<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.info.fmt(f)
    }
}

/// The way from a node to one of its fields, without that field's type.
trait Field<N>: Send {
    fn get(&self, node: &mut N) -> Value;
    fn set(&self, node: &mut N, value: &Value) -> Option<()>;
    fn normalize(&self, value: &Value) -> Option<Value>;
}

type Access<N, T> = Box<dyn Fn(&mut N) -> &mut T + Send>;

impl<N, T: ParameterType> Field<N> for Access<N, T> {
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

/// A field of a node that is inside another.
struct Nested<Outer, N>(fn(&mut Outer) -> &mut N, Box<dyn Field<N>>);

impl<Outer, N> Field<Outer> for Nested<Outer, N> {
    fn get(&self, node: &mut Outer) -> Value {
        self.1.get(self.0(node))
    }

    fn set(&self, node: &mut Outer, value: &Value) -> Option<()> {
        self.1.set(self.0(node), value)
    }

    fn normalize(&self, value: &Value) -> Option<Value> {
        self.1.normalize(value)
    }
}

impl<N: 'static> Parameter<N> {
    /// A parameter whose type is that of the `field`.
    pub fn new<T: ParameterType>(
        name: &str,
        help: &str,
        field: impl Fn(&mut N) -> &mut T + Send + 'static,
    ) -> Self {
        let info = ParameterInfo {
            name: name.into(),
            help: help.into(),
            kind: T::KIND,
            in_words: T::expected(),
            is_optional: T::from_value(&Value::Unset).is_some(),
            unit: None,
            range: None,
            choices: T::choices(),
            is_odd: false,
            is_shaping: false,
            initial: Value::Unset,
            companions: |_| Vec::new(),
        };
        Self { info, field: Box::new(Box::new(field) as Access<N, T>) }
    }

    /// Says how to list the files that are read with the one that it names, so that no output replaces them.
    #[must_use]
    pub fn with_companions(mut self, companions: fn(&Path) -> Vec<PathBuf>) -> Self {
        self.info.companions = companions;
        self
    }

    /// Gives it another name.
    #[must_use]
    pub fn named(mut self, name: &str) -> Self {
        self.info.name = name.into();
        self
    }

    /// Names the unit.
    #[must_use]
    pub fn unit(mut self, unit: &str) -> Self {
        self.info.unit = Some(unit.into());
        self
    }

    /// Limits a number, or each number of a list. Both ends are allowed.
    #[must_use]
    pub fn range(mut self, least: f64, most: f64) -> Self {
        self.info.range = Some((least, most));
        self
    }

    /// Limits a whole number to odd ones, as a window with a middle needs.
    #[must_use]
    pub fn odd(mut self) -> Self {
        (self.info.is_odd, self.info.in_words) = (true, "an odd number".into());
        self
    }

    /// Limits text to these lower-case names. Users may type them in any case.
    #[must_use]
    pub fn choices<'a>(mut self, choices: impl IntoIterator<Item = &'a str>) -> Self {
        self.info.choices = choices.into_iter().map(String::from).collect();
        self
    }

    pub(super) fn nested<Outer: 'static>(self, inner: fn(&mut Outer) -> &mut N) -> Parameter<Outer> {
        Parameter { info: self.info, field: Box::new(Nested(inner, self.field)) }
    }

    fn get(&self, node: &mut N) -> Value {
        self.field.get(node)
    }

    fn set(&self, node: &mut N, given: &Value) -> Result<()> {
        self.field.set(node, &self.normalized(given)?).ok_or_else(|| self.info.refuse(given))
    }

    /// The value as the field would hold it, if its type, range and choices allow it.
    fn normalized(&self, given: &Value) -> Result<Value> {
        let info = &self.info;
        let mut value = self.field.normalize(given).ok_or_else(|| info.refuse(given))?;
        match (&mut value, info.range) {
            (value, Some((least, most))) if !is_within(value, least, most) => {
                return Err(info.refuse(given));
            }
            (Value::Number(number), _) if info.is_odd && *number % 2.0 == 0.0 => {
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
        Ok(value)
    }
}

fn is_within(value: &Value, least: f64, most: f64) -> bool {
    match value {
        Value::Number(number) => (least..=most).contains(number),
        Value::List(items) => items.iter().all(|item| is_within(item, least, most)),
        _ => true,
    }
}

/// All the parameters of one node or source, which are set by name.
pub(crate) struct Parameters<N>(pub(super) Vec<Parameter<N>>);

impl<N: 'static> Parameters<N> {
    /// What a user is told about each, with the values that `node` has now.
    pub fn infos(&self, node: &mut N) -> Vec<ParameterInfo> {
        let info = |parameter: &Parameter<N>| ParameterInfo {
            initial: parameter.get(node),
            ..parameter.info.clone()
        };
        self.0.iter().map(info).collect()
    }

    fn named(&self, name: &str) -> Result<&Parameter<N>> {
        let names = self.0.iter().map(|parameter| parameter.info.name());
        let parameter = self.0.iter().find(|parameter| parameter.info.name() == name);
        parameter.ok_or_else(|| Error::unknown("parameter", name, names))
    }

    /// Checks a value without the node, which may be busy, and gives it as the node would hold it.
    pub fn normalized(&self, name: &str, value: &Value) -> Result<Value> {
        self.named(name)?.normalized(value)
    }

    /// Sets a parameter and returns its old value.
    pub fn set(&self, node: &mut N, name: &str, value: &Value) -> Result<Value> {
        let parameter = self.named(name)?;
        let old = parameter.get(node);
        parameter.set(node, value).map(|()| old)
    }

    /// Checks the values that constructors stored against their ranges.
    pub fn check(&self, node: &mut N) -> Result<()> {
        self.0.iter().try_for_each(|parameter| {
            let value = parameter.get(node);
            parameter.set(node, &value)
        })
    }
}
