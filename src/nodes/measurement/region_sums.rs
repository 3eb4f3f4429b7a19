//! Whole-number sums over each label's pixels, from which its properties follow exactly.

use crate::nodes::shader;
use crate::nodes::shared::kernels;
use crate::{Context, DType, Error, Image, ImageSpec, Kernel, Result};

/// Words for each label; `region_sums.wgsl` says what they hold.
const WORDS: usize = 24;
/// The pixels of a row that one thread takes.
const SEGMENT: usize = 64;
/// The table then fits in the 128 MiB that every device can bind.
const MAX_LABEL: u32 = (1 << 20) - 1;
/// The kernel multiplies by positions as 16-bit numbers.
pub(super) const MAX_SIDE: usize = 1 << 16;

pub(super) struct Sums {
    pub label: u32,
    pub pixels: u32,
    /// Of x, y and z.
    pub positions: [u64; 3],
    /// Of x², xy and y².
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

/// The sums of each label that the frame has. `capacity` is how many labels the table is made for.
/// It grows when a frame needs more, and that frame is then measured again.
pub(super) fn measure(context: &mut Context, labels: &Image, capacity: &mut usize) -> Result<Vec<Sums>> {
    loop {
        *capacity = (*capacity).max(256);
        let spec = ImageSpec::new(WORDS, *capacity, DType::U32);
        let zeros = context.compute(spec, Kernel::pixel("fn pixel() -> u32 { return 0u; }"))?;
        let [width, height, depth] = labels.spec().extent();
        let kernel = kernels::threads(
            shader!("measurement/region_sums.wgsl"),
            width.div_ceil(SEGMENT) * height * depth,
        )
        .constant("SEGMENT", SEGMENT as u32)
        .bind("labels", labels)
        .updating(&zeros);
        let table = context.compute(spec, kernel)?;
        context.fetch([&table])?;
        let words = table.read::<u32>()?;
        match words[0] {
            0 => {
                let rows = (0..).zip(words.as_chunks().0).filter(|(_, words)| words[0] > 0);
                return Ok(rows.map(|(label, words)| Sums::read(label, words)).collect());
            }
            // In large steps, because each size compiles a kernel.
            greatest @ ..=MAX_LABEL => *capacity = 1 << (greatest.ilog2() + 1).next_multiple_of(2),
            greatest => {
                return Err(Error::invalid(format!(
                    "the label {greatest} is over the limit of {MAX_LABEL}; remove specks with `open`, or renumber with `connected-components`"
                )));
            }
        }
    }
}
