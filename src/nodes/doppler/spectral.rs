use super::slow_time::{self, nyquist_velocity};
use crate::frame::{Geometry, Quantity, Region, Reindex, Scale, Unit};
use crate::graph::State;
use crate::nodes::temporal::trace;
use crate::nodes::ultrasound::grid;
use crate::nodes::wgsl;
use crate::{
    BeamData, DType, Description, Error, FilterPorts, Image, ImageSpec, Kernel, Plan, Process, Result, node,
};

node! {
    /// Shows the velocities in a gate as time passes.
    ///
    /// Each ensemble adds a column on the right: the power spectrum under a Hann window, averaged over the
    /// gate. The top row is the Nyquist velocity toward the probe, and row `height / 2` is rest. The result is
    /// `f32`, for `log-compress`; the metadata field `NyquistVelocity` gives its scale in m/s. Moving the gate
    /// starts the picture afresh.
    ///
    /// ```
    /// let trace = cineflow::SpectralDoppler::new(0.0, 18.0).ensemble(64).step(8);
    /// ```
    #[step("spectral-doppler", example = "demodulate beamform spectral-doppler:x=0,z=15,ensemble=32,step=4,width=160")]
    pub struct SpectralDoppler {
        /// The gate's middle; else the image's.
        x: f64 => unit("mm").range(-1e4, 1e4),
        /// The gate's depth; else the image's middle.
        z: f64 => unit("mm").range(-1e4, 1e4),
        /// The gate's side.
        pub size: u32 = 5 => unit("pixels").range(1.0, 15.0).odd(),
        /// How many frames make a spectrum; else 16, or those of a stack.
        pub ensemble: u32 => unit("frames").range(2.0, 1024.0),
        /// Frames from one column to the next; else a whole ensemble.
        pub step: u32 => unit("frames").range(1.0, 1024.0),
        /// The picture's columns.
        pub width: u32 = 256 => unit("pixels").range(1.0, 8192.0),
        /// The picture's rows, which are frequencies.
        pub height: u32 = 128 => unit("pixels").range(2.0, 4096.0),
    }
}

impl SpectralDoppler {
    /// Puts the gate at this position, in millimetres.
    pub fn new(x: f64, z: f64) -> Self {
        Self::default().x(x).z(z)
    }

    /// The picture's time and velocity. Ensembles that come ready do not say how far apart they are.
    fn scales(&self, iq: &ImageSpec, stack: &ImageSpec, nyquist: f64) -> Region {
        let period = iq.acquisition().and_then(|known| Some(known.transmits() as f64 / known.prf?));
        let frames = self.step.map_or(stack.extent()[2] as f64, f64::from);
        let across = match period.filter(|_| iq.extent()[2] == 1) {
            Some(period) => Scale::new(Unit::Seconds, frames * period),
            None => Scale::new(Unit::None, 1.0),
        };
        let down = Scale::new(Unit::MetresPerSecond, -2.0 * nyquist / f64::from(self.height));
        let last = [self.width, self.height].map(|length| f64::from(length) - 1.0);
        Region::new([0.0; 2], last, [across, Scale { zero: Some(f64::from(self.height / 2)), ..down }])
    }

    fn gate(&self, spec: &ImageSpec) -> Result<Reindex> {
        let [width, height, depth] = spec.extent();
        let at = |column: usize, row: usize| {
            grid::position(spec.geometry(), [column as f64, row as f64]).unwrap_or_default()
        };
        let middle = at(width / 2, height / 2);
        let wanted = [self.x.unwrap_or(middle[0]), self.z.unwrap_or(middle[1])];
        let apart = |a: [f64; 2], b: [f64; 2]| (a[0] - b[0]).hypot(a[1] - b[1]);
        let pixels = (0..width * height).map(|pixel| (pixel % width, pixel / width));
        let nearest = pixels
            .map(|(column, row)| (apart(at(column, row), wanted), column, row))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let (off, column, row) = nearest.unwrap_or_default();
        if off > apart(at(column, row), at(column + 1, row + 1)) {
            let [x, z] = at(column, row);
            return Err(Error::invalid(format!(
                "the gate at x={}, z={} mm is outside the image, whose nearest point is x={x:.1}, z={z:.1}; move it",
                wanted[0], wanted[1]
            )));
        }
        let extent = [width.min(self.size as usize), height.min(self.size as usize), depth];
        let first = |axis: usize, middle: usize| {
            middle.saturating_sub(extent[axis] / 2).min(spec.extent()[axis] - extent[axis])
        };
        Ok(Reindex {
            first: [first(0, column), first(1, row), 0],
            extent,
            ..Reindex::permuting(spec, [0, 1, 2])
        })
    }
}

impl Process for SpectralDoppler {
    type Ports = FilterPorts<BeamData, Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let iq = slow_time::iq(plan, ports.input)?;
        let nyquist = nyquist_velocity(&iq.spec())?;
        plan.annotate("NyquistVelocity", nyquist);
        let gate = self.gate(&iq.spec())?;
        let in_gate = plan.temporary(gate.spec(&iq.spec()), Kernel::reindex(&gate, iq))?;
        let stack = slow_time::ensemble(plan, in_gate, self.ensemble, self.step)?;
        let output = ImageSpec::new(self.width as usize, self.height as usize, DType::F32)
            .with_quantity(Quantity::Power)
            .with_geometry(Geometry::default().with_regions(&[self.scales(
                &iq.spec(),
                &stack.spec(),
                nyquist,
            )]));
        let kernel = Kernel::pixel(wgsl!("doppler/spectrum.wgsl")).bind_stored("gate", stack);
        let each_pixel = ImageSpec::new(output.height(), gate.extent[0] * gate.extent[1], DType::F32);
        let spectra = plan.temporary(each_pixel, kernel)?;
        let kernel = Kernel::pixel(wgsl!("doppler/mean_spectrum.wgsl")).bind_stored("spectra", spectra);
        let newest = plan.temporary(output.with_size(1, output.height()), kernel)?;
        let place = [gate.first, gate.extent].concat().iter().map(|&index| index as f64).collect::<Vec<_>>();
        let trace = trace::scroll(plan, State::zeros(output).tied_to(place), newest)?;
        plan.send(ports.output, trace)
    }
}
