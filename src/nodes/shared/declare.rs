//! Declares a node once. Its doc comments are also its help, its controls and its page in the manual.

use crate::Description;

/// A node's struct, with `Default`, a builder method for each parameter, and `description()`.
///
/// A field without a default is optional. After `=>` come calls on its [`Parameter`](crate::Parameter).
/// The fields of `state` are no parameters. Doc comments end up as plain text, so they hold no links.
macro_rules! node {
    (
        $(#[doc = $doc:literal])+
        #[step($step:literal, example = $example:literal)]
        pub struct $name:ident {$(
            $(#[doc = $help:literal])+
            $builder:vis $field:ident: $type:ty $(= $default:expr)? $(=> $($limit:ident($($bound:expr),*)).+)?,
        )*}
        $(state {$($(#[doc = $note:literal])* $kept:ident: $kept_type:ty,)+})?
    ) => {
        $(#[doc = $doc])+
        #[must_use]
        #[non_exhaustive]
        pub struct $name {
            $($field: node!(@type $type $(, $default)?),)*
            $($($(#[doc = $note])* $kept: $kept_type,)+)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: node!(@default $($default)?),)* $($($kept: Default::default(),)+)? }
            }
        }

        impl $name {
            $(
                $(#[doc = $help])+
                $(#[doc = concat!("\n\nThe default is `", stringify!($default), "`.")])?
                #[allow(dead_code, clippy::useless_conversion, reason = "alike for every field")]
                $builder fn $field(mut self, $field: $type) -> Self {
                    self.$field = $field.into();
                    self
                }
            )*

            fn description() -> $crate::Description<Self> {
                $crate::nodes::shared::description($step, &[$($doc),+]).example($example)$(.parameter(
                    $crate::Parameter::new(
                        &stringify!($field).replace('_', "-"),
                        concat!($($help),+).trim(),
                        |node: &mut Self| &mut node.$field,
                    )$($(.$limit($($bound),*))+)?
                ))*
            }
        }
    };
    (@type $type:ty) => { Option<$type> };
    (@type $type:ty, $default:expr) => { $type };
    (@default) => { None };
    (@default $default:expr) => { $default };
}

/// An enum that a parameter can have. Users type its variants in kebab case.
macro_rules! choices {
    ($(#[doc = $doc:literal])+ $vis:vis enum $name:ident { $($(#[doc = $help:literal])+ $variant:ident,)+ }) => {
        $(#[doc = $doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        $vis enum $name {
            $($(#[doc = $help])+ $variant,)+
        }

        impl $crate::ParameterType for $name {
            fn expected() -> String {
                "a name".into()
            }

            fn choices() -> Vec<String> {
                [$(Self::$variant),+].iter().map(|choice| choice.to_value().to_string()).collect()
            }

            fn from_value(value: &$crate::Value) -> Option<Self> {
                let name = value.to_string().trim().to_lowercase().replace('_', "-");
                [$(Self::$variant),+].into_iter().find(|choice| choice.to_value().to_string() == name)
            }

            fn to_value(&self) -> $crate::Value {
                heck::ToKebabCase::to_kebab_case(format!("{self:?}").as_str()).into()
            }
        }
    };
}

pub(in crate::nodes) use {choices, node};

/// The first paragraph of a doc comment is the help, and the others before its code are the details.
pub(in crate::nodes) fn description<N>(name: &str, doc: &[&str]) -> Description<N> {
    let prose: Vec<&str> =
        doc.iter().map(|line| line.trim()).take_while(|line| !line.starts_with("```")).collect();
    let prose = prose.join("\n");
    let (help, details) = prose.split_once("\n\n").unwrap_or((&prose, ""));
    Description::new(name, &help.trim().replace('\n', " ")).details(details.trim())
}
