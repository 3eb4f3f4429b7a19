use super::slow_time;
use crate::array as np;
use crate::frame::Quantity;
use crate::gpu::Schedule;
use crate::graph::Argument;
use crate::nodes::ultrasound::chunks::{self, Run};
use crate::nodes::ultrasound::table;
use crate::nodes::wgsl;
use crate::{
    BeamData, Complex, DType, Description, Error, FilterPorts, Image, ImageSpec, Kernel, Plan, Process,
    Result, choices, node,
};

/// The rows of a basis that one pass takes out on a GPU. Each holds two of a thread's registers.
const MAX_RANK_IN_A_PASS: usize = 24;

choices! {
    /// What a wall filter takes for clutter.
    pub enum Clutter {
        /// Each pixel's best polynomial in time.
        Polynomial,
        /// The strongest singular vectors of the whole ensemble, which follow moving tissue.
        Svd,
    }
}

node! {
    /// Takes the echoes of slow tissue out of each ensemble.
    ///
    /// It gathers ensembles as `doppler` does, and sends each as one stack for the Doppler nodes. `svd` reads a
    /// small matrix back for each.
    ///
    /// ```
    /// use cineflow::{Clutter, WallFilter};
    ///
    /// let adaptive = WallFilter::new(Clutter::Svd, 2).ensemble(32);
    /// ```
    #[step("wall-filter", example = "demodulate beamform wall-filter:method=svd,order=1")]
    pub struct WallFilter {
        /// What counts as clutter.
        method: Clutter = Clutter::Polynomial,
        /// The polynomial's degree, or how many singular vectors go.
        order: u32 = 1 => range(0.0, 64.0),
        /// How many frames make an ensemble; else 16, or those of a stack.
        pub ensemble: u32 => unit("frames").range(2.0, 1024.0),
        /// Frames from one ensemble to the next; else a whole one.
        pub step: u32 => unit("frames").range(1.0, 1024.0),
    }
}

impl WallFilter {
    /// Removes polynomials up to this degree, or so many singular vectors.
    pub fn new(method: Clutter, order: u32) -> Self {
        Self::default().method(method).order(order)
    }

    fn rank(&self) -> usize {
        self.order as usize + usize::from(self.method == Clutter::Polynomial)
    }
}

/// Orthonormal polynomials over the frames. Each is the one before times the time, less what the others hold of that.
fn polynomials(rank: usize, frames: usize) -> Vec<[f32; 2]> {
    let mut rows: Vec<Vec<f64>> = Vec::new();
    for _ in 0..rank {
        let time = |frame: usize| frame as f64 / frames as f64 - 0.5;
        let mut row: Vec<f64> =
            (0..frames).map(|frame| rows.last().map_or(1.0, |last| last[frame] * time(frame))).collect();
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        for other in &rows {
            let shared = dot(&row, other);
            row.iter_mut().zip(other).for_each(|(value, other)| *value -= shared * other);
        }
        let length = dot(&row, &row).sqrt();
        rows.push(row.iter().map(|value| value / length).collect());
    }
    rows.concat().iter().map(|&value| [value as f32, 0.0]).collect()
}

/// The strongest eigenvectors of the frames' covariance.
fn singular_vectors(rank: usize, stack: &Image) -> Result<Vec<[f32; 2]>> {
    let frames = stack.spec().extent()[2];
    let rows = stack.array().astype(DType::F32)?.reshape(&[frames as isize, -1])?.view(DType::Complex64)?;
    let vectors = np::eigh(np::matmul(&rows, np::conj(rows.transpose())))?.eigenvectors;
    let vectors = vectors.read::<Complex<f32>>()?;
    Ok((0..rank * frames)
        .map(|cell| vectors[cell % frames * frames + frames - 1 - cell / frames])
        .map(|value| [value.re, value.im])
        .collect())
}

/// The kernel that takes the rows of `basis` out of `stack`. They are orthogonal, so some can go before the others.
fn projection(stack: Argument, spec: ImageSpec, basis: &[[f32; 2]], run: Run) -> Result<Kernel> {
    let frames = spec.extent()[2];
    let most = Schedule::current()?.choose(MAX_RANK_IN_A_PASS * frames, basis.len());
    let (rows, rest) = basis.split_at(most.min(basis.len()));
    let kernel = Kernel::threads(wgsl!("doppler/project.wgsl"), spec.width() * spec.height())
        .count("RANK", rows.len() / frames)
        .unrolled()
        .bind_stored("stack", stack)
        .bind("basis", &table(rows.to_vec())?);
    if rest.is_empty() { Ok(kernel) } else { projection(run(spec, kernel)?, spec, rest, run) }
}

impl Process for WallFilter {
    type Ports = FilterPorts<BeamData>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let stack = slow_time::ensemble(plan, slow_time::iq(plan, ports.input)?, self.ensemble, self.step)?;
        let (frames, rank) = (stack.spec().extent()[2], self.rank());
        if !(1..frames).contains(&rank) {
            let least = usize::from(self.method == Clutter::Svd);
            return Err(Error::parameter(
                "order",
                self.order,
                format!(
                    "a whole number from {least} to {}, as an ensemble has {frames} frames",
                    frames - 2 + least
                ),
            ));
        }
        let spec = stack.spec().with_dtype(DType::F32).with_quantity(Quantity::Beamformed);
        if self.method == Clutter::Polynomial {
            let kernel = projection(stack.into(), spec, &polynomials(rank, frames), &mut |spec, kernel| {
                plan.temporary(spec, kernel).map(Into::into)
            })?;
            return plan.compute(ports.output, spec, kernel);
        }
        plan.rounds_to_f32(stack)?;
        plan.declare(ports.output, spec)?;
        plan.read_back_with(ports.output, &[], &[stack], move |images| {
            let basis = singular_vectors(rank, &images[0])?;
            BeamData::new(projection((&images[0]).into(), spec, &basis, &mut chunks::at_once)?.run(spec)?)
        })
    }
}
