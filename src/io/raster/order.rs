//! What each axis of a stored array means, and how to gather frames that do not lie together.

use super::Data;
use crate::Result;
use crate::array::{DType, byte_size};
use crate::frame::ImageSpec;

const BYTES_PER_READ: usize = 1 << 20;

/// In the order that frames have in memory, fastest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Axis {
    Channel,
    X,
    Y,
    Z,
    Frame,
}

/// A file's axes with their lengths, fastest first. None comes twice.
pub struct Order(pub Vec<(Axis, usize)>);

impl Order {
    fn find(&self, wanted: Axis) -> Option<usize> {
        self.0.iter().find(|(axis, _)| *axis == wanted).map(|(_, length)| *length)
    }

    pub fn length(&self, axis: Axis) -> usize {
        self.find(axis).unwrap_or(1)
    }

    /// Gives a frame of one slice 2 axes or 3, whatever the file has.
    pub fn set_frame_axes(&mut self, axes: usize) {
        if self.length(Axis::Z) == 1 {
            self.0.retain(|(axis, _)| *axis != Axis::Z);
            self.0.extend((axes == 3).then_some((Axis::Z, 1)));
        }
    }

    pub fn spec(&self, dtype: DType) -> ImageSpec {
        ImageSpec::new(self.length(Axis::X), self.length(Axis::Y), dtype)
            .with_depth(self.find(Axis::Z))
            .with_channels(self.length(Axis::Channel))
    }

    /// The size of the whole array, if a file can be so large.
    pub fn bytes(&self, dtype: DType) -> Option<u64> {
        byte_size(&self.0.iter().map(|(_, length)| *length).collect::<Vec<_>>(), dtype)
            .map(|bytes| bytes as u64)
    }

    fn long_axes(&self) -> impl Iterator<Item = (Axis, usize)> {
        self.0.iter().copied().filter(|(_, length)| *length > 1)
    }

    /// Whether the file holds one frame after another, each as it is in memory.
    pub fn is_plain(&self) -> bool {
        self.long_axes().is_sorted()
    }

    /// Fills `frames` with whole frames, from number `first` on, in one pass over the data.
    pub fn gather(&self, data: &mut Data, element: usize, first: usize, frames: &mut [u8]) -> Result<()> {
        let stride = |of: Axis| {
            self.0.iter().filter(|(axis, _)| *axis < of).map(|(_, length)| length).product::<usize>()
                * element
        };
        let axes: Vec<(usize, usize)> =
            self.long_axes().map(|(axis, length)| (length, stride(axis))).collect();
        let (start, frame_bytes) = (first * stride(Axis::Frame), stride(Axis::Frame));
        // `target` is where the next element belongs, counted from `start`.
        let (range, mut target) = match self.long_axes().last() {
            Some((Axis::Frame, _)) => (start..start + frames.len(), 0),
            _ => (0..frame_bytes * self.length(Axis::Frame), start.wrapping_neg()),
        };
        let (mut position, mut buffer) = (vec![0; axes.len()], vec![0; BYTES_PER_READ.min(range.len())]);
        for offset in range.clone().step_by(BYTES_PER_READ) {
            let buffer = &mut buffer[..BYTES_PER_READ.min(range.end - offset)];
            data.read(offset as u64, buffer)?;
            for value in buffer.chunks_exact(element) {
                if target < frames.len() {
                    frames[target..][..element].copy_from_slice(value);
                }
                for (index, (length, stride)) in position.iter_mut().zip(&axes) {
                    (*index, target) = (*index + 1, target.wrapping_add(*stride));
                    if index != length {
                        break;
                    }
                    (*index, target) = (0, target.wrapping_sub(length * stride));
                }
            }
        }
        Ok(())
    }
}
