//! The size and type of the pixels in one buffer.

use super::dtype::DType;
use crate::{Error, Result};

/// The most elements in a buffer. Kernels hold indices in `i32`, and divide them by a method that needs the top
/// bit free.
const MAX_ELEMENTS: usize = (1 << 31) - 1024;

/// Fails if kernels cannot number so many elements.
pub(crate) fn check_elements(count: usize) -> Result<()> {
    if count > MAX_ELEMENTS {
        let (needed, limit) = (count as u64, MAX_ELEMENTS as u64);
        return Err(Error::DeviceLimit {
            what: "the number of elements in one frame or array",
            needed,
            limit,
        });
    }
    Ok(())
}

/// How pixels lie in a buffer: tightly packed, in C order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    /// Width, height and depth.
    pub extent: [usize; 3],
    pub channels: usize,
    pub dtype: DType,
}

impl Layout {
    /// The same kind of pixels in no particular number, as generated pieces have them.
    pub fn without_size(&self) -> Self {
        Self { extent: [0; 3], ..*self }
    }

    pub fn pixels(&self) -> usize {
        self.extent.iter().product()
    }

    /// The bytes in one pixel, which is also the number of words in four.
    pub fn pixel_bytes(&self) -> usize {
        self.channels * self.dtype.size()
    }
}

impl DType {
    /// The layout of one element, as the composer sees it.
    pub(crate) fn layout(self) -> Layout {
        let dtype = if self == Self::Bool { Self::U8 } else { self.real() };
        Layout { extent: [0; 3], channels: 1 + usize::from(self.is_complex()), dtype }
    }
}
