//! Declares a node once. Its doc comments are also its help, its controls and its page in the manual.

use super::Description;

/// Declares a node's struct, with `Default`, `Debug`, a builder method for each parameter, and
/// `description()`, which [`Process::describe`](crate::Process::describe) can return.
///
/// ```
/// cineflow::node! {
///     /// Brightens the image.
///     ///
///     /// Later paragraphs are the details of its help.
///     #[step("gain", example = "gain:factor=2")]
///     pub struct Gain {
///         /// What each value is multiplied by.
///         pub factor: f64 = 1.0 => range(0.0, 10.0),
///         /// The greatest result; else there is none.
///         pub ceiling: f64,
///     }
/// }
///
/// let louder = Gain::default().factor(2.0);
/// assert_eq!((louder.factor, louder.ceiling), (2.0, None));
/// ```
///
/// A field without a default is an `Option`. Its builder method is as visible as the field is declared.
/// After `=>` come calls on its [`Parameter`](crate::Parameter). A block `private { name: Type, }` after the
/// struct adds fields that are no parameters. The doc comments end up as plain text, so they hold no links.
#[macro_export]
macro_rules! node {
    (
        $(#[doc = $doc:literal])+
        #[step($step:literal $(, example = $example:literal)?)]
        $visibility:vis struct $name:ident {$(
            $(#[doc = $help:literal])+
            $builder:vis $field:ident: $type:ty $(= $default:expr)? $(=> $($limit:ident($($bound:expr),*)).+)?,
        )*}
        $(private {$($(#[doc = $note:literal])* $kept:ident: $kept_type:ty,)+})?
    ) => {
        $(#[doc = $doc])+
        #[must_use]
        #[non_exhaustive]
        $visibility struct $name {
            $($field: $crate::node!(@type $type $(, $default)?),)*
            $($($(#[doc = $note])* $kept: $kept_type,)+)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $crate::node!(@default $($default)?),)* $($($kept: Default::default(),)+)? }
            }
        }

        impl ::std::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.debug_struct(stringify!($name))$(.field(stringify!($field), &self.$field))*.finish()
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
                $crate::Description::from_doc($step, &[$($doc),+])$(.example($example))?$(.parameter(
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

/// Declares an enum that a parameter can have. Users type its variants in kebab case.
///
/// ```
/// use cineflow::graph::ParameterType;
///
/// cineflow::choices! {
///     /// Which way a ramp runs.
///     pub enum Ramp {
///         /// From left to right.
///         LeftToRight,
///         /// From the top down.
///         Down,
///     }
/// }
///
/// assert_eq!(Ramp::choices(), ["left-to-right", "down"]);
/// ```
#[macro_export]
macro_rules! choices {
    ($(#[doc = $doc:literal])+ $vis:vis enum $name:ident { $($(#[doc = $help:literal])+ $variant:ident,)+ }) => {
        $(#[doc = $doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        $vis enum $name {
            $($(#[doc = $help])+ $variant,)+
        }

        impl $crate::graph::ParameterType for $name {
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
                $crate::Value::kebab_case(&format!("{self:?}"))
            }
        }
    };
}

impl<N> Description<N> {
    /// Describes a node by the lines of its doc comment. The first paragraph is the help, and the others
    /// before its code are the details.
    pub fn from_doc(name: &str, doc: &[&str]) -> Self {
        let prose: Vec<&str> =
            doc.iter().map(|line| line.trim()).take_while(|line| !line.starts_with("```")).collect();
        let prose = prose.join("\n");
        let (help, details) = prose.split_once("\n\n").unwrap_or((&prose, ""));
        Self::new(name, &help.trim().replace('\n', " ")).details(details.trim())
    }
}
