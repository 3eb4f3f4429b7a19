//! What a volume's values add to its bits: where between two voxels the surface lies.

use crate::{DType, f16};

/// A volume's values, and the level of its surface.
pub(super) struct Shades<'a> {
    /// The values in C order. Their type is `f32` or a narrower one.
    pub bytes: &'a [u8],
    pub dtype: DType,
    pub extent: [usize; 3],
    pub level: f32,
}

impl Shades<'_> {
    /// The share of the way from one voxel to another at which the values meet the level.
    ///
    /// There is none if one of them is not finite, or lies beyond the volume.
    pub fn crossing(&self, from: [isize; 3], to: [isize; 3]) -> Option<f64> {
        let (from, to) = (self.above_level(from)?, self.above_level(to)?);
        Some(from / (from - to)).filter(|share| share.is_finite())
    }

    /// Whether the first and third of a face's corners, which are inside, are joined across the face.
    ///
    /// They are if the saddle of the interpolated values is not below the level.
    pub fn joins(&self, corners: [[isize; 3]; 4]) -> Option<bool> {
        let [a, b, c, d] = corners.map(|corner| self.above_level(corner));
        Some(a? * c? >= b? * d?)
    }

    fn above_level(&self, voxel: [isize; 3]) -> Option<f64> {
        // A place before the volume becomes one far after it.
        let ([x, y, z], [width, height, depth]) = (voxel.map(isize::cast_unsigned), self.extent);
        let value =
            (x < width && y < height && z < depth).then(|| self.value((z * height + y) * width + x))?;
        value.is_finite().then(|| f64::from(value) - f64::from(self.level))
    }

    fn value(&self, index: usize) -> f32 {
        let two = || self.bytes.as_chunks().0[index];
        match self.dtype {
            DType::I8 => self.bytes[index].cast_signed().into(),
            DType::U16 => u16::from_ne_bytes(two()).into(),
            DType::I16 => i16::from_ne_bytes(two()).into(),
            DType::F16 => f16::from_ne_bytes(two()).into(),
            DType::F32 => f32::from_ne_bytes(self.bytes.as_chunks().0[index]),
            _ => self.bytes[index].into(),
        }
    }
}
