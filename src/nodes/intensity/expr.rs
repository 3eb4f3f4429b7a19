use super::real_numbers::with_real_numbers;
use crate::kernel::syntax::is_expression;
use crate::nodes::wgsl;
use crate::{DType, Description, Error, FilterPorts, Image, Kernel, Plan, Process, Result, Wgsl, node};

node! {
    /// Computes each pixel by a WGSL expression.
    ///
    /// `v` is the pixel's stored value, as an `f32` or a vector of them, and `x`, `y` and `z` are its
    /// position, as `f32`. One `f32` fills every channel, and `true` is 1. Numbers are real, so `1/2` is 0.5,
    /// except beside an integer, as in `i32(x) / 2`.
    ///
    /// ```
    /// let gain_by_depth = cineflow::Expr::new("v * (1 + y / 400)");
    /// let red = cineflow::Expr::new("v.r").channels(1);
    /// ```
    #[step("expr", example = "expr:code=v*(0.4+y/200)")]
    pub struct Expr {
        /// An expression over `v`, `x`, `y` and `z`.
        code: String = "v".into(),
        /// The result's type; else the input's.
        pub to: DType,
        /// The result's channels; else the input's.
        pub channels: u32 => range(1.0, 4.0),
    }
}

impl Expr {
    /// An expression whose result has the input's type and channels.
    pub fn new(code: impl Into<String>) -> Self {
        Self::default().code(code.into())
    }
}

impl Process for Expr {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let input = plan.spec(ports.input)?;
        if !is_expression(&self.code) {
            return Err(Error::parameter("code", &self.code, "one expression, such as `255 - v`"));
        }
        let channels = self.channels.map_or(input.channels(), |channels| channels as usize);
        let wgsl = wgsl!("intensity/expr.wgsl")
            .define("EXPRESSION", with_real_numbers(&self.code, input.channels())?);
        let output = input.with_dtype(self.to.unwrap_or(input.dtype())).with_channels(channels);
        plan.runs_foreign_code();
        plan.compute(ports.output, output, Kernel::pixel(wgsl).bind("value", ports.input)).map_err(|error| {
            match error {
                // A line number would count the text around the expression.
                Error::Shader { problem, .. } => {
                    Wgsl::named(&self.code, "").error(None, problem.lines().next().unwrap_or_default())
                }
                other => other,
            }
        })
    }
}
