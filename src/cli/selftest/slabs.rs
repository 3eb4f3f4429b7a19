//! Checks that kernels work in slabs. Real ones may take gigabytes, so the device is given small ones.

use super::compare::{expect, expect_exactly, values, whole_noise};
use crate::array::{self as np, index};
use crate::{Array, DType, Gpu, Image, ImageSpec, Kernel, Result};

const SLAB_BYTES: usize = 64 << 10;
/// So many words take a ragged part of a second slab. Two such inputs and a result suit any device.
const WORDS: usize = SLAB_BYTES / 4 + 9001;
/// Each word is counted by this many threads.
const TIMES: usize = 5;

const COUNT: &str = "fn thread(t: u32) { atomicAdd(&cf_output[t * 7919u % output_pixels], 1u); }";

pub(super) fn check() -> Result<()> {
    Gpu::current()?.with_slab_bytes(SLAB_BYTES as u64).scope(|| {
        let bytes = whole_noise(4 * WORDS + 1, 256, 1);
        let given = Array::from(bytes.iter().map(|&byte| byte as u8).collect::<Vec<_>>());
        expect_exactly(given.slice(index![..;-1])?.copy(), &bytes.iter().rev().copied().collect::<Vec<_>>())?;
        expect_exactly(np::sum(given.astype(DType::U32)?, ..), &[bytes.iter().sum()])?;
        let start = Image::from_vec(WORDS, 1, (0..WORDS as u32).collect())?;
        let counting = Kernel::threads(COUNT, TIMES * WORDS).updating(&start);
        let counts = values(counting.run(ImageSpec::new(WORDS, 1, DType::U32))?.array())?;
        expect(&counts, &(TIMES..TIMES + WORDS).map(|count| count as f64).collect::<Vec<_>>(), |_| 0.0)
    })
}
