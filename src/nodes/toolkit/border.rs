use crate::graph::ParameterType;
use crate::{Kernel, Value};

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

/// The borders that have names, in the order in which `cineflow::border` numbers them.
const NAMED: [(&str, Border); 4] = [
    ("repeat", Border::Repeat),
    ("mirror", Border::Mirror),
    ("reflect", Border::Reflect),
    ("wrap", Border::Wrap),
];

impl Border {
    /// Sets up the module `cineflow::border` for a kernel that binds an `image`.
    ///
    /// The shader can then import `tap(at)`, which gives a pixel at any position by this rule.
    ///
    /// ```
    /// use cineflow::{Kernel, nodes::Border};
    ///
    /// let shifted = "import cineflow::border::tap;
    ///                fn pixel(at: vec3i) -> output_float { return tap(at - vec3(10, 0, 0)); }";
    /// let kernel = Border::Wrap.apply(Kernel::pixel(shifted));
    /// ```
    pub fn apply(self, kernel: Kernel) -> Kernel {
        self.apply_to_elements(kernel, 1)
    }

    /// Like [`Border::apply`], for an `image` that is bound with this many channels side by side.
    pub(super) fn apply_to_elements(self, kernel: Kernel, channels: usize) -> Kernel {
        let rule = NAMED.iter().position(|(_, border)| *border == self).unwrap_or(NAMED.len());
        let fill = if let Self::Constant(fill) = self { fill } else { 0.0 };
        let kernel = kernel.count("BORDER", rule).count("SIDE_BY_SIDE", channels);
        kernel.parameter("fill", fill as f32).number("fill_word", fill)
    }

    /// Whether the border is filled with a number, and not with the image's own pixels.
    pub fn is_constant(self) -> bool {
        matches!(self, Self::Constant(_))
    }
}

impl ParameterType for Border {
    fn expected() -> String {
        "repeat, mirror, reflect, wrap, or a number to fill with".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        let Value::Text(name) = value else { return f64::from_value(value).map(Self::Constant) };
        let mut named = NAMED.into_iter().chain([("zero", Self::Constant(0.0))]);
        named
            .find(|(known, _)| known.eq_ignore_ascii_case(name.trim()))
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
