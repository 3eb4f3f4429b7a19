//! Which voxels are inside, as bits, so that the host passes over 64 voxels in one step.

use crate::nodes::wgsl;
use crate::{DType, ImageSpec, Kernel, Wgsl};

/// How many voxels a word of a [`Sheet`] holds.
pub(super) const WORD: usize = u64::BITS as usize;
/// How many a word from the device holds.
const PACKED_WORD: usize = u32::BITS as usize;

/// The kernel that packs a volume's bits, and the image that it makes.
///
/// The `test` defines `is_inside`. The caller binds `volume`.
pub(super) fn packing(volume: &ImageSpec, test: Wgsl) -> (ImageSpec, Kernel) {
    let words = volume.pixels().div_ceil(PACKED_WORD);
    let wgsl = wgsl!("surfaces/inside.wgsl").with_module("test", test);
    (ImageSpec::new(words, 1, DType::U32), Kernel::threads(wgsl, words))
}

/// The bits of a volume, within a border of outside voxels. Its places count from the border's corner.
pub(super) struct Inside<'a> {
    pub packed: &'a [u32],
    /// The volume's own extent.
    pub extent: [usize; 3],
    /// The border's thickness, which is 0 or 1.
    pub border: usize,
}

impl Inside<'_> {
    /// The extent with the border.
    pub fn size(&self) -> [usize; 3] {
        self.extent.map(|length| length + 2 * self.border)
    }

    /// The bits of one slice.
    pub fn slice(&self, z: usize) -> Sheet {
        let ([width, height, depth], border) = (self.extent, self.border);
        let [columns, rows, _] = self.size();
        let per_row = columns.div_ceil(WORD);
        let mut words = vec![0; per_row * rows];
        if (border..border + depth).contains(&z) {
            for (y, row) in words.chunks_exact_mut(per_row).skip(border).take(height).enumerate() {
                let start = ((z - border) * height + y) * width;
                let mut before = 0;
                for (word, x) in row.iter_mut().zip((0..).step_by(WORD)) {
                    let own = self.bits_from(start + x) & lowest(width.saturating_sub(x));
                    *word = if border == 0 { own } else { own << 1 | before >> (WORD - 1) };
                    before = own;
                }
            }
        }
        Sheet { words, per_row, columns }
    }

    fn bits_from(&self, voxel: usize) -> u64 {
        let word = |later: usize| {
            u128::from(self.packed.get(voxel / PACKED_WORD + later).copied().unwrap_or(0))
                << (later * PACKED_WORD)
        };
        ((word(0) | word(1) | word(2)) >> (voxel % PACKED_WORD)) as u64
    }
}

/// A word in which so many of the lowest bits are set.
pub(super) fn lowest(count: usize) -> u64 {
    if count >= WORD { u64::MAX } else { (1 << count) - 1 }
}

/// The places of the bits that are set.
pub(super) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        place
    })
}

/// A bit for each voxel of a slice. Each row starts a new word, and the bits after its end are 0.
pub(super) struct Sheet {
    pub words: Vec<u64>,
    pub per_row: usize,
    columns: usize,
}

impl Sheet {
    /// The column and the row of a word's first bit.
    pub fn place(&self, word: usize) -> [usize; 2] {
        [word % self.per_row * WORD, word / self.per_row]
    }

    /// The bits of the voxels to the right of a word's. A row's last voxel gets any bit.
    pub fn to_the_right(&self, word: usize) -> u64 {
        self.words[word] >> 1 | self.words.get(word + 1).map_or(0, |next| next << (WORD - 1))
    }

    /// Which of a word's voxels have another to their right.
    pub fn before_the_last(&self, word: usize) -> u64 {
        lowest(self.columns - 1 - self.place(word)[0])
    }

    /// Marks the voxels that differ from the next along x, and those that differ from the next along y.
    pub fn crossings(&self) -> [Self; 2] {
        let right = |word: usize| match self.words[word] ^ self.to_the_right(word) {
            0 => 0,
            differing => differing & self.before_the_last(word),
        };
        let down =
            |word: usize| self.words.get(word + self.per_row).map_or(0, |below| below ^ self.words[word]);
        [self.with_words(right), self.with_words(down)]
    }

    /// Marks the voxels that differ from those of another slice.
    pub fn crossings_to(&self, other: &Self) -> Self {
        self.with_words(|word| self.words[word] ^ other.words[word])
    }

    /// How many bits are set.
    pub fn count(&self) -> u64 {
        self.words.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    fn with_words(&self, word: impl Fn(usize) -> u64) -> Self {
        Self { words: (0..self.words.len()).map(word).collect(), ..*self }
    }
}
