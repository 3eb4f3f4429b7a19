use super::floats;
use crate::array::{self as np, fft};
use crate::nodes::require_one_channel;
use crate::{Description, FilterPorts, Image, Parameter, Plan, Process, Result};

/// The analytic signal along one axis, as `scipy.signal.hilbert` gives it, or a part of it.
///
/// The input has one channel, and is taken to repeat along the axis. The result is `f32`, or `f64`
/// if the image is. The whole analytic signal has two channels: the input, and its Hilbert transform.
///
/// ```
/// let envelope_down_columns = cineflow::Hilbert::y().envelope();
/// ```
pub struct Hilbert {
    axis: String,
    part: String,
}

impl Hilbert {
    /// Along rows.
    pub fn x() -> Self {
        Self { axis: "x".into(), part: "analytic".into() }
    }

    /// Down columns.
    pub fn y() -> Self {
        Self { axis: "y".into(), ..Self::x() }
    }

    /// Through a volume's slices.
    pub fn z() -> Self {
        Self { axis: "z".into(), ..Self::x() }
    }

    /// Gives only the magnitude.
    #[must_use]
    pub fn envelope(self) -> Self {
        Self { part: "envelope".into(), ..self }
    }

    /// Gives only the phase, in degrees.
    #[must_use]
    pub fn phase(self) -> Self {
        Self { part: "phase".into(), ..self }
    }

    /// Gives only the imaginary part, which is the Hilbert transform itself.
    #[must_use]
    pub fn imaginary(self) -> Self {
        Self { part: "imaginary".into(), ..self }
    }
}

const AXES: [&str; 3] = ["x", "y", "z"];

impl Process for Hilbert {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Description::new("hilbert", "Gives the analytic signal along one axis, or its envelope or phase")
            .parameter(
                Parameter::new("axis", "The axis along which the signal runs", |node: &mut Self| {
                    &mut node.axis
                })
                .choices(AXES),
            )
            .parameter(
                Parameter::new(
                    "part",
                    "analytic has two channels; phase is in degrees",
                    |node: &mut Self| &mut node.part,
                )
                .choices(["analytic", "envelope", "phase", "imaginary"]),
            )
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        require_one_channel(plan, ports.input)?;
        let (spec, signal) = (plan.spec(ports.input)?, floats(&plan.array(ports.input)?)?);
        let from_last = AXES.iter().position(|axis| *axis == self.axis).unwrap_or_default();
        let axis = signal
            .ndim()
            .checked_sub(from_last + 1)
            .ok_or_else(|| plan.mismatch(ports.input, "a volume to work along z"))?;
        // Every frequency turns back a quarter. Zero and the highest become imaginary by that, which
        // the inverse real transform drops.
        let options = || fft::over(axis as isize).lengths([signal.shape()[axis]]);
        let turned = fft::rfft(&signal, options())? * crate::Complex::new(0.0, -1.0);
        let imaginary = fft::irfft(turned, options())?;
        let (channels, result) = match self.part.as_str() {
            "envelope" => (1, np::hypot(&signal, imaginary)),
            "phase" => (1, np::atan2(imaginary, &signal) * 1f64.to_degrees()),
            "imaginary" => (1, imaginary.into()),
            _ => (
                2,
                np::asarray(np::complex(&signal, imaginary))?.expand_dims(-1)?.view(signal.dtype()).into(),
            ),
        };
        plan.compute_array_as(ports.output, spec.with_dtype(signal.dtype()).with_channels(channels), result)
    }
}
