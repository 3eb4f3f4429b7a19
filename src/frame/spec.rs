//! Everything about an image but its pixels.

use std::fmt;

use super::{Acquisition, Geometry, Interned, Quantity, Signal};
use crate::array::{Array, DType, byte_size};
use crate::kernel::Layout;
use crate::{Error, Result};

/// An image's size, channels, element type and geometry.
///
/// The graph works these out for every port before the first frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImageSpec {
    width: usize,
    height: usize,
    depth: Option<usize>,
    channels: usize,
    dtype: DType,
    geometry: Geometry,
    pub(crate) signal: Signal,
}

impl ImageSpec {
    /// A 2D image with one channel and unknown spacing.
    pub fn new(width: usize, height: usize, dtype: DType) -> Self {
        Self {
            width,
            height,
            depth: None,
            channels: 1,
            dtype,
            geometry: Geometry::default(),
            signal: Signal::default(),
        }
    }

    /// The spec of an image that holds `array`, without geometry.
    ///
    /// The axes are height and width, after a depth and before channels if there are such. Of three
    /// axes, a last one of 2 to 4 is channels, unless `like` is a volume without channels.
    pub(crate) fn of_array(array: &Array, like: Option<&Self>) -> Result<Self> {
        let dtype = array.dtype().as_pixel();
        let is_plain_volume = like.is_some_and(|like| like.depth.is_some() && like.channels == 1);
        let (depth, height, width, channels) = match *array.shape() {
            [] => (None, 1, 1, 1),
            [width] => (None, 1, width, 1),
            [height, width] => (None, height, width, 1),
            [height, width, channels @ 1..=4] if !is_plain_volume => (None, height, width, channels),
            [depth, height, width] => (Some(depth), height, width, 1),
            [depth, height, width, channels] => (Some(depth), height, width, channels),
            ref shape => {
                return Err(Error::shape(format!(
                    "an image cannot have the shape {shape:?}; give it at most four axes"
                )));
            }
        };
        let spec = Self::new(width, height, dtype).with_depth(depth).with_channels(channels);
        spec.checked_bytes().map(|_| spec)
    }

    /// As [`ImageSpec::of_array`], with the geometry of `like` if that is as large.
    pub(crate) fn of_result(array: &Array, like: Option<&Self>) -> Result<Self> {
        let spec = Self::of_array(array, like)?;
        let same_size = like.filter(|like| like.extent() == spec.extent());
        Ok(same_size.map_or(spec, |like| spec.with_geometry(like.geometry)))
    }

    /// Pixels in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Rows in a slice.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Slices in a volume; `None` for a 2D image.
    pub fn depth(&self) -> Option<usize> {
        self.depth
    }

    /// Values in a pixel, from 1 to 4.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The type of those values.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// Where the pixels lie.
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// How the channel data that this comes from was acquired.
    pub fn acquisition(&self) -> Option<&'static Acquisition> {
        self.signal.acquisition.map(|interned| interned.0)
    }

    /// What the values are.
    pub fn quantity(&self) -> Quantity {
        self.signal.quantity
    }

    /// The array's shape: depth for a volume, height, width, and channels if more than one.
    pub fn shape(&self) -> Vec<usize> {
        let channels = (self.channels > 1).then_some(self.channels);
        [self.depth, Some(self.height), Some(self.width), channels].into_iter().flatten().collect()
    }

    /// Sets the width and height.
    #[must_use]
    pub fn with_size(self, width: usize, height: usize) -> Self {
        Self { width, height, ..self }
    }

    /// Makes this a volume of `depth` slices, or with `None` a 2D image.
    #[must_use]
    pub fn with_depth(self, depth: impl Into<Option<usize>>) -> Self {
        Self { depth: depth.into(), ..self }
    }

    /// Sets the number of channels.
    #[must_use]
    pub fn with_channels(self, channels: usize) -> Self {
        Self { channels, ..self }
    }

    /// Sets the element type.
    #[must_use]
    pub fn with_dtype(self, dtype: DType) -> Self {
        Self { dtype, ..self }
    }

    /// Sets the geometry.
    #[must_use]
    pub fn with_geometry(self, geometry: Geometry) -> Self {
        Self { geometry, ..self }
    }

    /// Says what the values are, for a node that changes that.
    pub fn with_quantity(self, quantity: Quantity) -> Self {
        Self { signal: Signal { quantity, ..self.signal }, ..self }
    }

    /// The same image as channel data of this acquisition. It fails if the shape contradicts that.
    pub fn acquired(self, acquisition: &Acquisition) -> Result<Self> {
        let signal = Signal { acquisition: Some(Interned::new(acquisition)?), quantity: Quantity::Channels };
        let ([elements, samples, slices], repeats) = (self.extent(), acquisition.ensemble);
        let problem = match () {
            () if elements != acquisition.elements => {
                format!("has {elements} elements, but the acquisition has {}", acquisition.elements)
            }
            () if slices != acquisition.transmits() * repeats => {
                format!(
                    "has {slices} transmits in a frame, but `tx_delays_s` has {} and `ensemble` is {repeats}",
                    acquisition.transmits()
                )
            }
            () if self.channels > 2 || samples < 2 => format!("is {self}"),
            () => return Ok(Self { signal, geometry: Geometry::default(), ..self }),
        };
        Err(Error::shape(format!(
            "the channel data {problem}; give it the axes (transmit, sample, element), real or complex, or correct the acquisition"
        )))
    }

    /// The number of axes: 2, or 3 for a volume.
    pub fn axes(&self) -> usize {
        2 + usize::from(self.depth.is_some())
    }

    /// The width, height and depth. A 2D image has one slice.
    pub fn extent(&self) -> [usize; 3] {
        [self.width, self.height, self.depth.unwrap_or(1)]
    }

    /// Sets the width, height and depth. A 2D image stays one.
    pub fn with_extent(self, [width, height, depth]: [usize; 3]) -> Self {
        Self { width, height, depth: self.depth.map(|_| depth), ..self }
    }

    /// The number of pixels.
    pub fn pixels(&self) -> usize {
        self.layout().pixels()
    }

    /// The same memory as one channel, with each pixel's values side by side in its row.
    pub fn elements(self) -> Self {
        Self { width: self.width * self.channels, channels: 1, ..self }
    }

    /// The spacing along the axes that this image has.
    pub fn spacing(&self) -> Option<Vec<f64>> {
        self.geometry.spacing().map(|spacing| spacing[..self.axes()].to_vec())
    }

    /// The size of the pixels in bytes, or why no image can be like this.
    pub fn checked_bytes(&self) -> Result<usize> {
        if !(1..=4).contains(&self.channels) {
            return Err(Error::invalid(format!(
                "an image cannot have {} channels; give it 1 to 4",
                self.channels
            )));
        }
        if !DType::PIXELS.contains(&self.dtype) {
            return Err(Error::invalid(format!(
                "an image cannot hold {}; use u8 for truth values, and two channels for complex numbers",
                self.dtype
            )));
        }
        byte_size(&self.shape(), self.dtype).filter(|&bytes| bytes > 0).ok_or_else(|| {
            Error::invalid(format!(
                "an image cannot be {self}; give it at least one pixel and a size that fits in memory"
            ))
        })
    }

    /// The size of the pixels in bytes. It saturates for a spec that no image can have.
    pub fn bytes(&self) -> usize {
        let factors = self.extent().into_iter().chain([self.channels, self.dtype.size()]);
        factors.fold(1, usize::saturating_mul)
    }

    pub(crate) fn layout(&self) -> Layout {
        Layout { extent: self.extent(), channels: self.channels, dtype: self.dtype }
    }
}

impl fmt::Display for ImageSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)?;
        if let Some(depth) = self.depth {
            write!(f, "x{depth}")?;
        }
        write!(f, " {}", self.dtype)?;
        if self.channels != 1 {
            write!(f, " with {} channels", self.channels)?;
        }
        Ok(())
    }
}
