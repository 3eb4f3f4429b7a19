use super::{grid, lines};
use crate::array as np;
use crate::frame::Quantity;
use crate::nodes::frequency::hilbert_transform;
use crate::{BeamData, DType, Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Gives the echoes' amplitude.
    ///
    /// That is the magnitude of IQ, or of RF's analytic signal along the beams. The result is `f32`, with a
    /// column for each beam and depth downward, however a scanner stored its lines.
    ///
    /// ```
    /// let amplitude = cineflow::Envelope::default();
    /// ```
    #[step("envelope", example = "demodulate beamform envelope")]
    pub struct Envelope {}
}

impl Process for Envelope {
    type Ports = FilterPorts<BeamData, Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let beams = lines::as_columns(plan, ports.input)?;
        let spec = beams.spec();
        let output = spec.with_channels(1).with_dtype(DType::F32).with_quantity(Quantity::Amplitude);
        if spec.channels() == 2 {
            let kernel = Kernel::pixel(crate::nodes::wgsl!("ultrasound/envelope.wgsl"));
            return plan.compute(ports.output, output, kernel.bind("iq", beams));
        }
        // Echoes go there and back, so the carrier's period is half a wavelength deep.
        let step = grid::depth_of_row(spec.geometry(), 1.0)
            .zip(grid::depth_of_row(spec.geometry(), 0.0))
            .map(|(next, first)| (next - first).abs());
        let most = spec.acquisition().map(|acquisition| acquisition.wavelength() * 1e3 / 5.0);
        if let Some((_, most)) = step.zip(most).filter(|(step, most)| step > most) {
            return Err(plan.mismatch(
                ports.input,
                format!(
                    "IQ, or RF with rows at most {most:.3} mm apart (put `demodulate` before `beamform`)"
                ),
            ));
        }
        plan.rounds_to_f32(beams)?;
        let signal = plan.array_of(beams).astype(DType::F32)?;
        let turned = hilbert_transform(&signal, signal.ndim() - 2)?;
        plan.compute_array_as(ports.output, output, np::hypot(&signal, turned))
    }
}
