use crate::nodes::shader;
use crate::{Kernel, ParameterType, Value};

/// What a node finds beyond the edge of the image `a b c d`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Border {
    /// `a a | a b c d | d d`
    #[default]
    Repeat,
    /// `c b | a b c d | c b`
    Mirror,
    /// `b a | a b c d | d c`
    Reflect,
    /// `c d | a b c d | a b`
    Wrap,
    /// This value in every channel, as the image's type holds it.
    Constant(f64),
}

/// In the order of the shader's rules.
const NAMED: [(&str, Border); 4] = [
    ("repeat", Border::Repeat),
    ("mirror", Border::Mirror),
    ("reflect", Border::Reflect),
    ("wrap", Border::Wrap),
];

impl Border {
    /// The kernel that `form` makes of `text`, which may call the functions of `shared/border.wgsl`.
    pub(in crate::nodes) fn kernel(self, form: impl FnOnce(String) -> Kernel, text: &str) -> Kernel {
        self.kernel_of_elements(form, text, 1)
    }

    /// The same, for an `image` that is bound with so many channels side by side.
    pub(super) fn kernel_of_elements(
        self,
        form: impl FnOnce(String) -> Kernel,
        text: &str,
        channels: usize,
    ) -> Kernel {
        let rule = NAMED.iter().position(|(_, border)| *border == self).unwrap_or(NAMED.len());
        let fill = if let Self::Constant(fill) = self { fill as f32 } else { 0.0 };
        let (positions, taps) = (shader!("shared/border.wgsl"), shader!("shared/taps.wgsl"));
        // A kernel that names no load can be fused more freely.
        let taps = if text.contains("tap(") { taps } else { "" };
        form([text, positions, taps].concat())
            .count("BORDER", rule)
            .count("SIDE_BY_SIDE", channels)
            .parameter("fill", fill)
    }

    pub(in crate::nodes) fn is_constant(self) -> bool {
        matches!(self, Self::Constant(_))
    }
}

impl ParameterType for Border {
    fn expected() -> String {
        "repeat, mirror, reflect, wrap, or a number to fill with".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        let name = value.to_string().trim().to_lowercase();
        let mut named = NAMED.into_iter().chain([("zero", Self::Constant(0.0))]);
        named
            .find(|(known, _)| *known == name)
            .map(|(_, border)| border)
            .or(f64::from_value(value).map(Self::Constant))
    }

    fn to_value(&self) -> Value {
        match *self {
            Self::Constant(fill) => fill.into(),
            _ => NAMED.iter().find(|(_, border)| border == self).map(|(name, _)| *name).into(),
        }
    }
}
