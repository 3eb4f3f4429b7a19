use std::f64::consts::{PI, TAU};

use super::chunks::{PerTransmit, Run};
use super::{acquisition, table};
use crate::graph::Argument;
use crate::nodes::wgsl;
use crate::{
    Acquisition, ChannelData, DType, Description, Error, FilterPorts, Image, ImageSpec, Kernel, Plan,
    Process, Result, Wgsl, node,
};

/// The samples by which a line is extended at each end, as SciPy does for a filter of this order.
const MARGIN: usize = 18;
/// The lowest cutoff, as a share of the sampling frequency. Below it the filter is too coarse in f32.
const LEAST_CUTOFF: f64 = 0.002;

node! {
    /// Turns RF channel data into IQ.
    ///
    /// It mixes down by the center frequency, and runs a fifth-order Butterworth filter forward and
    /// backward, so echoes keep their times. Band-pass sampled data works too. The magnitude of the result,
    /// which is `f32`, is the RF's amplitude. Data that is IQ already is only filtered and decimated.
    ///
    /// ```
    /// let baseband = cineflow::Demodulate::default().decimation(2);
    /// ```
    #[step("demodulate", example = "demodulate")]
    pub struct Demodulate {
        /// Where the low-pass halves the amplitude; else half the bandwidth. Without one, the center
        /// frequency, up to a quarter of the sampling frequency.
        pub cutoff: f64 => unit("MHz").range(0.001, 1000.0),
        /// Keeps one sample in so many.
        pub decimation: u32 = 1 => range(1.0, 64.0),
    }
}

impl Demodulate {
    /// The cutoff in hertz.
    fn checked_cutoff(&self, acquisition: &Acquisition, is_iq: bool) -> Result<f64> {
        let (rate, carrier) = (acquisition.sampling_frequency, acquisition.center_frequency);
        // Mixing leaves the band's mirror image at twice the carrier, and sampling folds that.
        let mirror = if is_iq { rate } else { (2.0 * carrier - (2.0 * carrier / rate).round() * rate).abs() };
        let most = (0.45 * rate).min(0.75 * mirror);
        if most < LEAST_CUTOFF * rate {
            return Err(Error::invalid(format!(
                "sampling at {} MHz folds the band at {} MHz onto itself; check both frequencies",
                rate / 1e6,
                carrier / 1e6
            )));
        }
        let usual = acquisition
            .bandwidth_percent
            .map_or(carrier.min(rate / 4.0), |percent| carrier * percent / 200.0);
        let cutoff = self.cutoff.map_or(usual.clamp(LEAST_CUTOFF * rate, most), |megahertz| megahertz * 1e6);
        if !(LEAST_CUTOFF * rate..=most).contains(&cutoff) {
            let range = format!(
                "from {:.3} to {:.3} MHz for this acquisition",
                LEAST_CUTOFF * rate / 1e6,
                most / 1e6
            );
            return Err(Error::parameter("cutoff", cutoff / 1e6, range));
        }
        let most_decimation = (rate / 2.0 / cutoff + 1e-9).floor();
        if f64::from(self.decimation) > most_decimation {
            let range = format!("at most {most_decimation}, or a `cutoff` under {:.3} MHz", cutoff / 1e6);
            return Err(Error::parameter("decimation", self.decimation, range));
        }
        Ok(cutoff)
    }
}

impl Process for Demodulate {
    type Ports = FilterPorts<ChannelData>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        let (acquisition, samples, is_iq) = (acquisition(&spec)?, spec.height(), spec.channels() == 2);
        let (rate, decimation) = (acquisition.sampling_frequency, self.decimation as usize);
        let carrier = |sample: usize| {
            let (sine, cosine) =
                (TAU * acquisition.center_frequency * (acquisition.first_sample_time + sample as f64 / rate))
                    .sin_cos();
            [2.0 * cosine as f32, -2.0 * sine as f32]
        };
        let filter = Filter {
            coefficients: butterworth(self.checked_cutoff(acquisition, is_iq)? / rate),
            carrier: table((0..samples).map(carrier).collect())?,
            samples,
            decimation: self.decimation,
            is_iq,
        };
        let mut slower = acquisition.clone();
        slower.sampling_frequency = rate / decimation as f64;
        let output = spec
            .with_size(spec.width(), samples.div_ceil(decimation))
            .with_channels(2)
            .with_dtype(DType::F32)
            .acquired(&slower)?;
        let bytes_each = 8 * spec.width() * (samples + MARGIN);
        filter.plan(plan, ports, output, bytes_each)
    }
}

struct Filter {
    coefficients: Vec<f32>,
    carrier: Image,
    samples: usize,
    decimation: u32,
    is_iq: bool,
}

/// b0 and a1 of the first-order section, and then b0, a1 and a2 of each other, by the bilinear transform.
fn butterworth(cycles_per_sample: f64) -> Vec<f32> {
    let k = (PI * cycles_per_sample).tan();
    let second_order = |pole: f64| {
        let damping = 2.0 * (pole * PI / 5.0).cos();
        [k * k, 2.0 * (k * k - 1.0), 1.0 - damping * k + k * k].map(|part| part / (1.0 + damping * k + k * k))
    };
    [&[k / (1.0 + k), (k - 1.0) / (1.0 + k)][..], &second_order(1.0), &second_order(2.0)]
        .concat()
        .iter()
        .map(|&part| part as f32)
        .collect()
}

impl PerTransmit for Filter {
    fn kernel(&self, data: Argument, output: &ImageSpec, run: Run) -> Result<Kernel> {
        let pass = |wgsl: Wgsl| {
            let wgsl = wgsl.with_module("low_pass", wgsl!("ultrasound/low_pass.wgsl"));
            Kernel::threads(wgsl, output.width() * output.extent()[2])
                .parameters("k", self.coefficients.iter().copied())
        };
        let margin = MARGIN.min(self.samples - 1);
        let forward = pass(wgsl!("ultrasound/demodulate_forward.wgsl"))
            .count("MARGIN", margin)
            .flag("IS_IQ", self.is_iq);
        let forward = run(
            output.with_size(output.width(), self.samples + margin),
            forward.bind("data", data).bind("carrier", &self.carrier),
        )?;
        Ok(pass(wgsl!("ultrasound/demodulate_backward.wgsl"))
            .constant("DECIMATION", self.decimation)
            .bind("data", forward))
    }
}
