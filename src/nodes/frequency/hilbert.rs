use super::floats;
use crate::array::{self as np, fft};
use crate::nodes::toolkit::{Axis, checks};
use crate::{Description, FilterPorts, Image, Plan, Process, Result, choices, node};

choices! {
    /// What is sent of the analytic signal.
    enum Part {
        /// All of it.
        Analytic,
        /// The analytic signal's magnitude.
        Envelope,
        /// The analytic signal's angle.
        Phase,
        /// The Hilbert transform.
        Imaginary,
    }
}

node! {
    /// Gives the analytic signal along one axis, or its envelope or phase.
    ///
    /// It is that of `scipy.signal.hilbert`. The input has one channel, and wraps around along the axis. The
    /// result is `f32`, or `f64` if the image is.
    ///
    /// ```
    /// let envelope_down_columns = cineflow::Hilbert::y().envelope();
    /// ```
    #[step("hilbert", example = "hilbert:axis=y,part=envelope")]
    pub struct Hilbert {
        /// The axis along which the signal runs.
        axis: Axis = Axis::Y,
        /// `analytic` has two channels, the input and its Hilbert transform; `phase` is in degrees.
        part: Part = Part::Analytic,
    }
}

impl Hilbert {
    /// Transforms along the rows.
    pub fn x() -> Self {
        Self::default().axis(Axis::X)
    }

    /// Transforms down the columns.
    pub fn y() -> Self {
        Self::default().axis(Axis::Y)
    }

    /// Transforms through a volume's slices.
    pub fn z() -> Self {
        Self::default().axis(Axis::Z)
    }

    /// Gives only the magnitude.
    pub fn envelope(self) -> Self {
        self.part(Part::Envelope)
    }

    /// Gives only the phase, in degrees.
    pub fn phase(self) -> Self {
        self.part(Part::Phase)
    }

    /// Gives only the imaginary part, which is the Hilbert transform itself.
    pub fn imaginary(self) -> Self {
        self.part(Part::Imaginary)
    }
}

pub(in crate::nodes) fn hilbert_transform(signal: &np::Array, axis: usize) -> Result<np::Array> {
    // Every frequency turns back a quarter. Zero and the highest become imaginary by that, which
    // the inverse real transform drops.
    let options = || fft::over(axis as isize).lengths([signal.shape()[axis]]);
    fft::irfft(fft::rfft(signal, options())? * crate::Complex::new(0.0, -1.0), options())
}

impl Process for Hilbert {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        checks::one_channel(plan, ports.input)?;
        let (spec, signal) = (plan.spec(ports.input)?, floats(&plan.array(ports.input)?)?);
        let axis = signal.ndim() - 1 - self.axis.of(plan, ports.input)?;
        let imaginary = hilbert_transform(&signal, axis)?;
        let (channels, result) = match self.part {
            Part::Envelope => (1, np::hypot(&signal, imaginary)),
            Part::Phase => (1, np::atan2(imaginary, &signal) * 1f64.to_degrees()),
            Part::Imaginary => (1, imaginary.into()),
            Part::Analytic => (
                2,
                np::asarray(np::complex(&signal, imaginary))?.expand_dims(-1)?.view(signal.dtype()).into(),
            ),
        };
        plan.compute_array_as(
            ports.output,
            spec.with_dtype(signal.dtype()).with_channels(channels).with_new_values(),
            result,
        )
    }
}
