//! The beamformers that look at each element's delayed echo, and not only at their sum.
//!
//! A method that takes each echo once works it out in its own kernel. For the others, and where the transmits come in
//! chunks, a first pass stores the *aligned* echoes. Those can far exceed a binding, so they are made for a *band* of
//! lines at a time. A *line* is one row of one frame of the ensemble.

mod band_pass;
mod method;

use std::ops::Range;

pub(super) use band_pass::BandPass;
pub(super) use method::{MAX_KERNEL, MAX_SUBARRAY, Method};

use super::delays::{self, MAX_ROUNDS};
use super::lines::with_as_output;
use super::{Compounding, acquisition, chunks, table};
use crate::gpu::Schedule;
use crate::graph::Argument;
use crate::nodes::wgsl;
use crate::{
    Acquisition, BeamData, ChannelData, DType, FilterPorts, Gpu, Image, ImageSpec, Kernel, Plan, Result, Wgsl,
};

/// The aligned echoes of a band take no more than this, even where a binding could.
const MAX_BAND_BYTES: usize = 256 << 20;

pub(super) struct Adaptive {
    method: Method,
    acquisition: &'static Acquisition,
    input: ImageSpec,
    output: ImageSpec,
    /// The cosine's share in the window over the aperture.
    taper: f32,
    schedule: Schedule,
    /// Whether each of several transmits gets an image of its own.
    is_per_transmit: bool,
    is_in_teams: bool,
    sites: Image,
    offsets: Image,
    /// Each with its table of waves.
    chunks: Vec<(Range<usize>, Image)>,
    /// The lines of each band, if the echoes are aligned first.
    band_lines: Option<usize>,
}

/// The transmits whose echoes one kernel compounds.
#[derive(Clone)]
struct Transmits<'a> {
    /// The channel data of their chunk, and its table.
    data: Argument,
    waves: &'a Image,
    within_chunk: Range<usize>,
}

impl Adaptive {
    /// `summed` is what delay and sum would make. Every size is checked first, as the tables can take seconds.
    pub fn new(
        method: Method,
        compounding: Compounding,
        input: ImageSpec,
        summed: ImageSpec,
        f_number: f64,
        taper: f32,
    ) -> Result<Self> {
        let acquisition = acquisition(&input)?;
        let (elements, transmits) = (acquisition.elements, acquisition.transmits());
        let (output, gpu) = (method.output(summed, &input, acquisition)?, Gpu::current()?);
        let pixels = output.width() * output.height();
        let bytes_each = input.with_depth(acquisition.ensemble).bytes().max(8 * pixels);
        gpu.check_fits(bytes_each.max(16 * pixels).max(output.bytes()))?;
        // Each four elements have a loop over the transmits.
        let each = chunks::fitting(bytes_each, transmits)?.min(MAX_ROUNDS / elements.div_ceil(4) - 2);
        let is_per_transmit = compounding == Compounding::After && transmits > 1;
        let reach = method.reach().or((each < transmits && !is_per_transmit).then_some(0));
        let band_lines = reach.map(|reach| band_lines(&input, &output, reach)).transpose()?;

        let points = &delays::points(&output);
        let sites = delays::sites(acquisition, points, f_number);
        let method = method.narrowed(sites.iter().map(|[.., count]| *count as usize).max().unwrap_or(0));
        Ok(Self {
            is_in_teams: method.is_in_teams(&gpu),
            method,
            acquisition,
            input,
            output,
            taper,
            schedule: gpu.schedule(),
            is_per_transmit,
            sites: table(sites)?,
            offsets: table(offsets(acquisition))?,
            chunks: delays::in_chunks(delays::waves(acquisition, points), each)?,
            band_lines,
        })
    }

    pub fn plan(self, plan: &mut Plan, ports: FilterPorts<ChannelData, BeamData>) -> Result<()> {
        let (lines, output) = (0..lines_of(&self.output), self.output);
        let is_one_band = self.band_lines.is_none_or(|count| count == lines.len());
        if self.chunks.len() > 1 || self.is_per_transmit || !is_one_band {
            plan.declare(ports.output, output)?;
            let whole = plan.image(ports.input)?;
            return plan.read_back(ports.output.cast(), &[whole], move |whole| self.in_pieces(&whole[0]));
        }
        let (all, waves) = &self.chunks[0];
        let transmits = Transmits { data: ports.input.into(), waves, within_chunk: all.clone() };
        let mut kernel = match self.band_lines {
            None => self.of_channel_data(&lines, transmits),
            Some(_) => self.of_aligned(
                &lines,
                plan.temporary(self.aligned_spec(&lines), self.align(&lines, transmits))?,
            ),
        };
        if let Method::FilteredDmas(filter) = &self.method {
            kernel = filter.kernel(plan.temporary(output, kernel)?);
        }
        plan.compute(ports.output, output, kernel)
    }

    /// Beamforms a frame that takes several chunks, bands or images.
    fn in_pieces(&self, whole: &Image) -> Result<Image> {
        let with_chunk = |chunk: &Range<usize>| match self.chunks.len() {
            1 => Ok(whole.clone()),
            _ => chunks::slices(whole, &delays::slices(self.acquisition, chunk)),
        };
        let sum = match self.is_per_transmit {
            true => chunks::sum(&self.chunks, |(chunk, waves)| {
                let data = with_chunk(chunk)?;
                chunks::sum(0..chunk.len(), |one| {
                    let transmits = Transmits { data: (&data).into(), waves, within_chunk: one..one + 1 };
                    match self.band_lines {
                        None => {
                            self.of_channel_data(&(0..lines_of(&self.output)), transmits).run(self.output)
                        }
                        Some(_) => self.in_bands(|lines| {
                            self.align(lines, transmits.clone()).run(self.aligned_spec(lines))
                        }),
                    }
                })
            }),
            false => self.in_bands(|lines| {
                chunks::sum(&self.chunks, |(chunk, waves)| {
                    let transmits =
                        Transmits { data: (&with_chunk(chunk)?).into(), waves, within_chunk: 0..chunk.len() };
                    self.align(lines, transmits).run(self.aligned_spec(lines))
                })
            }),
        }?;
        match &self.method {
            Method::FilteredDmas(filter) => filter.kernel(&sum).run(self.output),
            _ => Ok(sum),
        }
    }

    /// Runs the method on each band, whose echoes `aligned` gives, and puts the result together on the host.
    fn in_bands(&self, aligned: impl Fn(&Range<usize>) -> Result<Image>) -> Result<Image> {
        let total = lines_of(&self.output);
        let (count, line_bytes) = (self.band_lines.unwrap_or(total), self.output.bytes() / total);
        let spec =
            ImageSpec::new(self.output.width(), count, DType::F32).with_channels(self.output.channels());
        Image::filled(self.output, |bytes| {
            // The last band overlaps the one before it, so that all have the same kernels.
            (0..total).step_by(count).map(|start| start.min(total - count)).try_for_each(|start| {
                let lines = start..start + count;
                let band = self.of_aligned(&lines, &aligned(&lines)?).run(spec)?;
                bytes[start * line_bytes..lines.end * line_bytes]
                    .copy_from_slice(&band.array().read_bytes()?);
                Ok(())
            })
        })
    }

    /// The lines whose echoes a band needs. They are as many for every band.
    fn aligned_lines(&self, band: &Range<usize>) -> Range<usize> {
        let (total, reach) = (lines_of(&self.output), self.method.reach().unwrap_or(0));
        let count = total.min(band.len() + 2 * reach);
        let start = band.start.saturating_sub(reach).min(total - count);
        start..start + count
    }

    fn aligned_spec(&self, band: &Range<usize>) -> ImageSpec {
        ImageSpec::new(self.output.width(), self.acquisition.elements, DType::F32)
            .with_depth(self.aligned_lines(band).len())
            .with_channels(self.input.channels())
    }

    /// The kernel that stores the echoes for a band.
    fn align(&self, band: &Range<usize>, transmits: Transmits) -> Kernel {
        let lines = self.aligned_lines(band);
        let wgsl = with_as_output(wgsl!("ultrasound/adaptive/align.wgsl"), self.input.channels());
        let rows = lines.len() * self.acquisition.elements.div_ceil(4);
        self.delaying(method::in_strips(wgsl, self.schedule, self.output.width(), rows), &lines, transmits)
    }

    /// The method's kernel, working out its own echoes.
    fn of_channel_data(&self, lines: &Range<usize>, transmits: Transmits) -> Kernel {
        self.delaying(self.method_kernel(lines), lines, transmits)
    }

    /// The method's kernel, on the echoes that [`Adaptive::align`] has stored for these lines.
    fn of_aligned(&self, lines: &Range<usize>, aligned: impl Into<Argument>) -> Kernel {
        self.completed(self.method_kernel(lines), lines, wgsl!("ultrasound/adaptive/aligned.wgsl"))
            .constant("REACH", self.method.reach().unwrap_or(0) as u32)
            .parameter("first_aligned", self.aligned_lines(lines).start as u32)
            .bind_stored("aligned", aligned)
    }

    fn method_kernel(&self, lines: &Range<usize>) -> Kernel {
        self.method
            .kernel(self.schedule, self.is_in_teams, self.output.width(), lines.len())
            .map_wgsl(|wgsl| with_as_output(wgsl, self.output.channels()))
            .flag("IS_TAPERED", self.taper > 0.0)
            .parameter("taper", self.taper)
    }

    /// Sets up `delayed.wgsl`.
    fn delaying(&self, kernel: Kernel, lines: &Range<usize>, transmits: Transmits) -> Kernel {
        let (acquisition, carrier) = (self.acquisition, self.acquisition.carrier_frequency());
        self.completed(kernel, lines, wgsl!("ultrasound/adaptive/delayed.wgsl"))
            .flag("IS_CURVED", acquisition.radius.is_some())
            .constant("TRANSMITS", transmits.within_chunk.len() as u32)
            .parameter("first_transmit", transmits.within_chunk.start as u32)
            .parameter("pitch", in_samples(acquisition, acquisition.pitch))
            .parameter("turns_per_sample", (carrier / acquisition.sampling_frequency) as f32)
            .parameter("first_turn", (carrier * acquisition.first_sample_time).fract() as f32)
            .bind_stored("data", transmits.data)
            .bind("waves", transmits.waves)
            .bind("offsets", &self.offsets)
    }

    /// Adds what all these kernels have. `channels` is the module that gives the echoes.
    fn completed(&self, kernel: Kernel, lines: &Range<usize>, channels: Wgsl) -> Kernel {
        kernel
            .map_wgsl(|wgsl| {
                wgsl.with_module("aperture", wgsl!("ultrasound/aperture.wgsl"))
                    .with_module("channels", channels)
                    .with_module("complex", wgsl!("ultrasound/complex.wgsl"))
                    .with_module("echoes", wgsl!("ultrasound/adaptive/echoes.wgsl"))
                    .with_module("rotation", wgsl!("ultrasound/rotation.wgsl"))
                    .with_module("spots", wgsl!("ultrasound/adaptive/spots.wgsl"))
            })
            .constant("WIDTH", self.output.width() as u32)
            .constant("HEIGHT", self.output.height() as u32)
            .constant("LINES", lines.len() as u32)
            .constant("ELEMENTS", self.acquisition.elements as u32)
            .flag("IS_IN_TEAMS", self.is_in_teams)
            .flag("IS_IQ", self.input.channels() == 2)
            .flag("HAS_FAST_SINE", self.schedule == Schedule::ManyThreads)
            .parameter("first_line", lines.start as u32)
            .unrolled()
            .bind("sites", &self.sites)
    }
}

fn lines_of(output: &ImageSpec) -> usize {
    output.pixels() / output.width()
}

/// The lines of each of as few bands as the aligned echoes allow, if a band needs `reach` more on each side.
fn band_lines(input: &ImageSpec, output: &ImageSpec, reach: usize) -> Result<usize> {
    let (gpu, total) = (Gpu::current()?, lines_of(output));
    let line_bytes = output.width() * input.width() * input.channels() * size_of::<f32>();
    gpu.check_fits(line_bytes * total.min(2 * reach + 1))?;
    let fitting = MAX_BAND_BYTES.min(gpu.max_binding_bytes() as usize) / line_bytes;
    let most = if fitting >= total { total } else { fitting.saturating_sub(2 * reach).max(1) };
    Ok(total.div_ceil(total.div_ceil(most)))
}

fn in_samples(acquisition: &Acquisition, metres: f64) -> f32 {
    (metres * acquisition.sampling_frequency / acquisition.speed_of_sound) as f32
}

/// Where the elements of a curved array lie as one of them sees them, from the farthest that could be on its left.
fn offsets(acquisition: &Acquisition) -> Vec<[f32; 2]> {
    let (radius, others) = (acquisition.radius.unwrap_or(0.0), acquisition.elements as i32 - 1);
    let offset = |steps: i32| {
        let (sine, cosine) = (f64::from(steps) * acquisition.angle_step()).sin_cos();
        [sine, cosine - 1.0].map(|share| in_samples(acquisition, radius * share))
    };
    (-others..=others).map(offset).collect()
}
