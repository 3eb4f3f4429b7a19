//! Whole-number sums over each label's pixels, from which its properties follow exactly.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::gpu::Schedule;
use crate::graph::{Argument, Temporary};
use crate::nodes::toolkit::team;
use crate::nodes::wgsl;
use crate::{DType, Error, ImageSpec, Kernel, Measurements, Output, Plan, Result};

/// The words of the table for each label; `region_table.wgsl` says what they hold.
const WORDS: usize = 24;
/// The greatest label. Its table fits in one binding on every device.
const MAX_LABEL: u32 = (1 << 20) - 1;
/// The longest side of an image, since the kernel multiplies by positions as 16-bit numbers.
pub(super) const MAX_SIDE: usize = 1 << 16;

/// How many labels the first table has room for.
const FIRST_CAPACITY: usize = 256;
const ZEROS: &str = "fn pixel() -> u32 { return 0u; }";

pub(super) struct Sums {
    pub label: u32,
    pub pixels: u32,
    /// The sums of x, y and z.
    pub positions: [u64; 3],
    /// The sums of x², xy and y².
    pub products: [u64; 3],
    pub first: [u32; 3],
    pub last: [u32; 3],
    /// How often a step right, down, down right and down left leaves the region.
    pub exits: [u32; 4],
}

impl Sums {
    fn read(label: u32, words: &[u32; WORDS]) -> Self {
        let long = |at: usize| u64::from(words[at]) | u64::from(words[at + 1]) << 32;
        Self {
            label,
            pixels: words[0],
            positions: [1, 3, 5].map(long),
            products: [7, 9, 11].map(long),
            first: [13, 14, 15].map(|at| !words[at]),
            last: [16, 17, 18].map(|at| words[at]),
            exits: [19, 20, 21, 22].map(|at| words[at]),
        }
    }
}

/// How many labels the table is made for. It grows when a frame needs more.
#[derive(Default)]
pub(super) struct Capacity(Arc<AtomicUsize>);

impl Capacity {
    /// Plans the sums of each label that a frame has, of which `finish` makes `output`.
    ///
    /// A frame that overflows the table is measured again in its read-back, and later frames get a larger one.
    pub fn plan(
        &self,
        plan: &mut Plan,
        labels: Temporary,
        output: Output<Measurements>,
        finish: impl Fn(Vec<Sums>) -> Result<Measurements> + Send + Sync + 'static,
    ) -> Result<()> {
        let spec = table_for(self.0.load(Ordering::Relaxed).max(FIRST_CAPACITY));
        let schedule = Schedule::current()?;
        let zeros = plan.temporary(spec, Kernel::pixel(ZEROS))?;
        let table = plan.temporary(spec, summing(schedule, &labels.spec(), labels, zeros))?;
        let (capacity, replanner) = (self.0.clone(), plan.replanner());
        plan.read_back_with(output, &[table], &[labels], move |images| {
            let (mut table, labels) = (images[0].clone(), &images[1]);
            if let Some(needed) = overflow(&table.read()?)? {
                capacity.fetch_max(needed, Ordering::Relaxed);
                replanner.request();
                let zeros = Kernel::pixel(ZEROS).run(table_for(needed))?;
                table = summing(schedule, labels.spec(), labels, &zeros).run(table_for(needed))?;
            }
            let words = table.read::<u32>()?;
            let rows = (0..).zip(words.as_chunks().0).filter(|(_, words)| words[0] > 0);
            finish(rows.map(|(label, words)| Sums::read(label, words)).collect())
        })
    }
}

fn table_for(labels: usize) -> ImageSpec {
    ImageSpec::new(WORDS, labels, DType::U32)
}

/// The kernel that adds each label's sums to a table of `zeros`.
fn summing(
    schedule: Schedule,
    spec: &ImageSpec,
    labels: impl Into<Argument>,
    zeros: impl Into<Argument>,
) -> Kernel {
    let [width, height, depth] = spec.extent();
    // Each thread takes one segment of a row.
    let (threads, segment) = schedule.choose((team::LARGEST, 8), (1, 64));
    let wgsl = wgsl!("measurement/region_sums.wgsl")
        .with_module("region_table", wgsl!("measurement/region_table.wgsl"));
    team::kernel(wgsl, (width.div_ceil(segment) * height * depth).div_ceil(threads), threads)
        .constant("SEGMENT", segment as u32)
        .bind("labels", labels)
        .updating(zeros)
}

/// The capacity that a frame needs, if its table was too small.
fn overflow(table: &[u32]) -> Result<Option<usize>> {
    match table[0] {
        0 => Ok(None),
        // The table grows in large steps, because each size compiles a kernel.
        greatest @ ..=MAX_LABEL => Ok(Some(1 << (greatest.ilog2() + 1).next_multiple_of(2))),
        greatest => Err(Error::too_large(format!(
            "the label {greatest} is over the limit of {MAX_LABEL}; remove specks with `open`, or renumber with `connected-components`"
        ))),
    }
}
