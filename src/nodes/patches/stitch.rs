use crate::frame::Mosaic;
use crate::gpu::Schedule;
use crate::graph::Temporary;
use crate::nodes::toolkit::also_for_labels;
use crate::nodes::wgsl;
use crate::{
    Array, DType, Description, FilterPorts, Image, Kernel, Labels, Plan, Process, Result, Wgsl, node,
};

node! {
    /// Puts the pieces that `patches` has cut together again.
    ///
    /// It drops their margins, and gives one frame in the place of the one that was cut. Values are exact. The
    /// steps between may change the pieces' values, type and channels, resize them, or crop their margins. A
    /// frame that has lost a piece is dropped.
    ///
    /// ```
    /// use cineflow::{Node, Otsu, Patches, Stitch};
    ///
    /// let local_threshold = Patches::new(64).then(Otsu::default()).then(Stitch::default().labels());
    /// ```
    #[step("stitch", example = "patches:size=128,overlap=0.125 equalize stitch")]
    pub struct Stitch {
        /// Fades from each piece to the next across their overlap, which hides the seams. Labels never blend.
        pub blend: bool = false,
    }
}

also_for_labels!(Stitch);

/// A kernel with `threads` that knows where each piece goes.
fn placing(plan: &Plan, wgsl: Wgsl, mosaic: &Mosaic, threads: usize) -> Kernel {
    let slots = [0, 1, 2].map(|axis| mosaic.slots(axis));
    let table =
        slots.iter().flatten().flat_map(|slot| [slot.start as i32, slot.end as i32, slot.first as i32]);
    let wgsl =
        wgsl.with_module("grid", wgsl!("patches/grid.wgsl")).with_module("slot", wgsl!("patches/slot.wgsl"));
    Kernel::threads(wgsl, threads)
        .parameters("count", slots.iter().map(|along| along.len() as u32))
        .bind("number", plan.piece_number())
        .bind("slots", &Array::from_iter(table))
}

/// The size of the largest core.
fn core(mosaic: &Mosaic) -> [usize; 3] {
    [0, 1, 2].map(|axis| mosaic.slots(axis).iter().map(|slot| slot.end - slot.start).max().unwrap_or(1))
}

fn pasted(plan: &mut Plan, piece: Temporary, mosaic: &Mosaic) -> Result<Temporary> {
    let [width, height, depth] = core(mosaic);
    let (run, runs_per_row) = match Schedule::current()? {
        Schedule::ManyThreads => (1, width),
        // A row may start anywhere within a quad.
        _ => (4, (width + 3).div_ceil(4)),
    };
    let kernel = placing(plan, wgsl!("patches/paste.wgsl"), mosaic, runs_per_row * height * depth)
        .constant("RUN", run as u32)
        .constant("RUNS_PER_ROW", runs_per_row as u32)
        .constant("ROWS", height as u32);
    plan.canvas(mosaic.spec(), kernel.bind("piece", piece))
}

fn blended(plan: &mut Plan, piece: Temporary, mosaic: &Mosaic) -> Result<Temporary> {
    let (spec, margins, core) = (mosaic.spec(), mosaic.margins(), core(mosaic));
    let [width, height, depth] = [0, 1, 2].map(|axis| core[axis] + 2 * margins[axis]);
    let sums = Vec::from_iter((0..spec.channels()).map(|channel| format!("sum_at(first + {channel}u)")));
    let wgsl = wgsl!("patches/blend.wgsl").define("SUMS_SO_FAR", sums.join(", "));
    let kernel = placing(plan, wgsl, mosaic, width * height * depth)
        .constant("COLUMNS", width as u32)
        .constant("ROWS", height as u32)
        .count("CHANNELS", spec.channels())
        .parameters("margin", margins.map(|margin| margin as i32));
    let sums = plan.canvas(spec.with_dtype(DType::F32), kernel.bind("piece", piece))?;
    Ok(plan.converted(sums, spec.dtype())?.viewed(spec))
}

impl Process for Stitch {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description().joins_pieces()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (mosaic, piece) = (plan.join(ports.input)?, plan.image(ports.input)?);
        let blends = self.blend && !plan.carries::<Labels>(ports.input) && mosaic.margins() != [0; 3];
        let whole = if blends { blended(plan, piece, &mosaic)? } else { pasted(plan, piece, &mosaic)? };
        plan.send(ports.output, whole)
    }
}
