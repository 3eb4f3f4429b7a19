use crate::nodes::{narrow_spec, shader};
use crate::{DType, Description, Error, FilterPorts, Image, Kernel, Parameter, Plan, Process, Result};

/// Computes each pixel by a WGSL expression.
///
/// `v` is the pixel's stored value, as an `f32` or a vector of them, and `x`, `y` and `z` are its
/// position, as `f32`. One `f32` fills every channel, and `true` is 1. The result rounds half to
/// even and saturates.
///
/// ```
/// let gamma = cineflow::Expr::new("255 * pow(v / 255, 0.5)");
/// let luma = cineflow::Expr::new("dot(v, vec3(0.299, 0.587, 0.114))").channels(1);
/// ```
pub struct Expr {
    code: String,
    to: Option<DType>,
    channels: Option<u32>,
}

impl Expr {
    /// An expression whose result has the input's type and channels.
    pub fn new(code: impl Into<String>) -> Self {
        Self { code: code.into(), to: None, channels: None }
    }

    /// Sets the result's element type.
    #[must_use]
    pub fn to(self, dtype: DType) -> Self {
        Self { to: Some(dtype), ..self }
    }

    /// Sets the result's number of channels.
    #[must_use]
    pub fn channels(self, channels: u32) -> Self {
        Self { channels: Some(channels), ..self }
    }
}

impl Process for Expr {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Description::new("expr", "Computes each pixel by a WGSL expression")
            .parameter(Parameter::new(
                "code",
                "An expression over the pixel `v` and its position `x`, `y`, `z`",
                |node: &mut Self| &mut node.code,
            ))
            .parameter(Parameter::new("to", "The result's type; else the input's", |node: &mut Self| {
                &mut node.to
            }))
            .parameter(
                Parameter::new("channels", "The result's channels; else the input's", |node: &mut Self| {
                    &mut node.channels
                })
                .range(1.0, 4.0),
            )
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let input = narrow_spec(plan, ports.input)?;
        if self.code.trim().is_empty() || self.code.contains([';', '{', '}']) || self.code.contains("/*") {
            return Err(Error::Parameter {
                name: "code".into(),
                value: self.code.clone(),
                expected: "one expression, such as `255 - v`".into(),
            });
        }
        let channels = self.channels.map_or(input.channels(), |channels| channels as usize);
        let text = shader!("intensity/expr.wgsl").replace("EXPRESSION", &self.code);
        let output = input.with_dtype(self.to.unwrap_or(input.dtype())).with_channels(channels);
        plan.compute(ports.output, output, Kernel::pixel(text).bind("value", ports.input)).map_err(|error| {
            match error {
                // A line number would count the text around the expression.
                Error::Shader { problem, .. } => Error::Shader {
                    origin: format!("`{}`", self.code),
                    line: None,
                    problem: problem.lines().next().unwrap_or_default().into(),
                },
                other => other,
            }
        })
    }
}
