//! How a frame's stored values are laid out.

use dicom_core::Tag;
use dicom_dictionary_std::tags;

use super::attributes::{Attributes, keyword};
use super::{Problem, damaged};
use crate::array::DType;
use crate::frame::ImageSpec;

#[derive(Clone, Copy)]
pub(super) struct Samples {
    pub spec: ImageSpec,
    /// The low bits of each value that count.
    pub bits: u32,
    pub is_planar: bool,
}

impl Samples {
    pub fn read(attributes: &Attributes, pixel_tag: Tag) -> Result<Self, Problem> {
        let number = |tag| attributes.number(tag).map(|number| number as usize);
        let needed = |tag| number(tag).ok_or_else(|| damaged(format!("the image has no `{}`", keyword(tag))));
        let allocated = needed(tags::BITS_ALLOCATED)?;
        let kind = match number(tags::PIXEL_REPRESENTATION) {
            _ if pixel_tag != tags::PIXEL_DATA => 'f',
            Some(1) => 'i',
            _ => 'u',
        };
        let channels = number(tags::SAMPLES_PER_PIXEL).unwrap_or(1);
        let dtype = DType::of_kind(kind, allocated / 8)
            .filter(|_| allocated.is_multiple_of(8) && [1, 3].contains(&channels));
        let dtype = dtype.ok_or_else(|| format!("pixels of {channels} samples of {allocated} bits are not supported; export gray or RGB of 8 or 16 bits"))?;
        let stored =
            number(tags::BITS_STORED).filter(|stored| (1..allocated).contains(stored) && kind != 'f');
        Ok(Self {
            spec: ImageSpec::new(needed(tags::COLUMNS)?, needed(tags::ROWS)?, dtype).with_channels(channels),
            bits: stored.unwrap_or(allocated) as u32,
            is_planar: channels > 1 && number(tags::PLANAR_CONFIGURATION) == Some(1),
        })
    }

    pub fn size(&self) -> usize {
        self.spec.dtype().size()
    }

    /// Fails unless a compressed frame is what the attributes describe.
    pub fn expect(&self, width: usize, height: usize, channels: usize, bits: u8) -> Result<(), Problem> {
        let spec = &self.spec;
        if (width, height, channels) != (spec.width(), spec.height(), spec.channels())
            || usize::from(bits) > 8 * self.size()
        {
            return Err(damaged(format!(
                "a frame holds {width}x{height} pixels of {channels} samples of {bits} bits, but the header says {spec}"
            )));
        }
        Ok(())
    }

    pub fn store(&self, values: impl Iterator<Item = i32>, pixels: &mut [u8]) {
        for (bytes, value) in pixels.chunks_exact_mut(self.size()).zip(values) {
            bytes.copy_from_slice(&i64::from(value).to_le_bytes()[..self.size()]);
        }
    }

    /// Clears the bits that do not count, which may hold overlays, or gives them the sign.
    pub fn trim(&self, pixels: &mut [u8]) {
        let (size, unused) = (self.size(), 64 - self.bits);
        if self.bits as usize == 8 * size {
            return;
        }
        for bytes in pixels.chunks_exact_mut(size) {
            let high = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)) << unused;
            let value = if self.spec.dtype().is_signed_integer() {
                (high.cast_signed() >> unused).cast_unsigned()
            } else {
                high >> unused
            };
            bytes.copy_from_slice(&value.to_le_bytes()[..size]);
        }
    }
}
