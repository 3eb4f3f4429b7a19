//! Everything about an image but its pixels.

use std::fmt;

use super::carry::{Lineage, Stated, Unseen};
use super::tensor::TensorShape;
use super::{Acquisition, Geometry, Interned, Orientation, PixelMap, Quantity, Scan, ValueRange};
use crate::array::{Array, DType, byte_size};
use crate::kernel::Layout;
use crate::{Error, Result};

/// An image's size, channels and element type, and what it means: its geometry, quantity and range.
///
/// The graph works these out for every port before the first frame. A node states what it changes of the
/// meaning, and the graph carries the rest over from its input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImageSpec {
    width: usize,
    height: usize,
    depth: Option<usize>,
    channels: usize,
    dtype: DType,
    /// It is set only for a tensor.
    tensor: Option<TensorShape>,
    pub(super) geometry: Geometry,
    pub(super) acquisition: Option<Interned>,
    pub(super) quantity: Quantity,
    /// It is not set for u8 that has all of its values.
    pub(super) range: Option<ValueRange>,
    pub(super) stated: Unseen<Stated>,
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
            tensor: None,
            geometry: Geometry::default(),
            acquisition: None,
            quantity: Quantity::Unknown,
            range: None,
            stated: Unseen::default(),
        }
    }

    /// The spec of a [`Tensor`](super::Tensor) of up to eight axes, which has no place or range. `bool` becomes `u8`.
    ///
    /// To kernels it is an image of one channel: the last axis is its width, the one before its height, and all
    /// others together its depth. A change of its size or channels makes it that image.
    pub fn tensor(shape: &[usize], dtype: DType) -> Result<Self> {
        let (dtype, tensor) = (dtype.as_pixel(), Some(TensorShape::new(shape, dtype)?));
        Self::new(1, 1, dtype).checked_bytes()?;
        let image = match *shape {
            [] => Self::new(1, 1, dtype),
            [width] => Self::new(width, 1, dtype),
            [ref others @ .., height, width] => Self::new(width, height, dtype)
                .with_depth((!others.is_empty()).then(|| others.iter().product())),
        };
        Ok(Self { tensor, ..image.unplaced().with_new_values() })
    }

    /// Whether it is a tensor's, whose [shape](ImageSpec::shape) is its own.
    pub fn is_tensor(&self) -> bool {
        self.tensor.is_some()
    }

    /// The image that a tensor is underneath.
    pub(crate) fn without_tensor_shape(self) -> Self {
        Self { tensor: None, ..self }
    }

    /// Drops a tensor's shape, unless the size is still that of `before`.
    fn resized_from(self, before: &Self) -> Self {
        if self.layout() == before.layout() { self } else { self.without_tensor_shape() }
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
        self.acquisition.map(|interned| interned.0)
    }

    /// What the values are.
    pub fn quantity(&self) -> Quantity {
        self.quantity
    }

    /// The values from black to white, if a file, a node or the type u8 states them.
    ///
    /// A node that needs them calls [`Plan::range`](crate::Plan::range), which else takes them from the data.
    pub fn range(&self) -> Option<ValueRange> {
        self.range.or((self.dtype == DType::U8).then(|| ValueRange::of_type(DType::U8)))
    }

    /// The range, if no value can leave it or the user chose it, so that the data need not be looked at.
    pub(crate) fn settled_range(&self) -> Option<ValueRange> {
        self.range().filter(|range| !range.may_clip(self.dtype))
    }

    /// Which way up the image is shown.
    pub fn orientation(&self) -> Orientation {
        self.geometry
            .orientation
            .unwrap_or_else(|| Orientation::nearest(self.geometry.direction(), self.axes()))
    }

    /// The array's shape: depth for a volume, height, width, and channels if more than one. A tensor has its own.
    pub fn shape(&self) -> Vec<usize> {
        if let Some(shape) = self.tensor {
            return shape.to_vec();
        }
        let channels = (self.channels > 1).then_some(self.channels);
        [self.depth, Some(self.height), Some(self.width), channels].into_iter().flatten().collect()
    }

    /// Sets the width and height.
    #[must_use]
    pub fn with_size(self, width: usize, height: usize) -> Self {
        Self { width, height, ..self }.resized_from(&self)
    }

    /// Makes this a volume of `depth` slices, or with `None` a 2D image.
    #[must_use]
    pub fn with_depth(self, depth: impl Into<Option<usize>>) -> Self {
        Self { depth: depth.into(), ..self }.resized_from(&self)
    }

    /// Sets the number of channels.
    #[must_use]
    pub fn with_channels(self, channels: usize) -> Self {
        Self { channels, ..self }.resized_from(&self)
    }

    /// Sets the element type.
    #[must_use]
    pub fn with_dtype(self, dtype: DType) -> Self {
        Self { dtype, ..self }
    }

    /// Sets the geometry.
    #[must_use]
    pub fn with_geometry(self, geometry: Geometry) -> Self {
        Self { geometry, stated: Unseen(Stated { geometry: true, ..self.stated.0 }), ..self }
    }

    /// Says which way up the image is shown, and leaves its place in space as it is.
    #[must_use]
    pub fn with_orientation(mut self, orientation: Orientation) -> Self {
        let by_direction = Orientation::nearest(self.geometry.direction(), self.axes());
        self.geometry.orientation = (orientation != by_direction).then_some(orientation);
        self
    }

    /// The spec of an image of this width, height and depth, whose pixels come from where `map` says.
    ///
    /// Each keeps its place in the world, and on the screen. See [`ImageSpec::turned`] for a mirror or a turn.
    #[must_use]
    pub fn mapped(self, extent: [usize; 3], map: &PixelMap) -> Self {
        self.with_extent(extent).with_geometry(self.geometry.mapped(map).cut_to([extent[0], extent[1]]))
    }

    /// Like [`ImageSpec::mapped`], for a node whose purpose is to mirror or turn the picture on the screen.
    #[must_use]
    pub fn turned(self, extent: [usize; 3], map: &PixelMap) -> Self {
        let mapped = self.mapped(extent, map);
        // Without a spacing there is no place to keep, and the direction only says which way is up.
        let geometry = match self.geometry.spacing() {
            Some(_) => mapped.geometry,
            None => mapped.geometry.with_direction(self.geometry.direction()),
        };
        mapped.with_geometry(geometry).with_orientation(self.orientation())
    }

    /// Says that the pixels have no known place, as those of a spectrum have none. Poses stop being valid.
    #[must_use]
    pub fn unplaced(self) -> Self {
        let scan = if self.geometry.scan() == Scan::Converted { Scan::Converted } else { Scan::Unstated };
        let direction = self.orientation().direction();
        let mut geometry = Geometry::default().with_direction(direction).with_scan(scan);
        geometry.lineage = Unseen(Lineage::Lost);
        self.with_geometry(geometry)
    }

    /// Says what the values are, for a node that changes that.
    #[must_use]
    pub fn with_quantity(self, quantity: Quantity) -> Self {
        Self { quantity, stated: Unseen(Stated { quantity: true, ..self.stated.0 }), ..self }
    }

    /// Says what values are black and white, or with `None` that only the data can tell. Set the type first.
    #[must_use]
    pub fn with_range(mut self, range: impl Into<Option<ValueRange>>) -> Self {
        self.set_range(range.into());
        self.stated.0.range = true;
        self
    }

    /// Says that the values are of a new sort, such as differences: their quantity and range are unknown.
    #[must_use]
    pub fn with_new_values(self) -> Self {
        self.with_quantity(Quantity::Unknown).with_range(None)
    }

    /// Says that the values are shades over all of their type, which for floats is 0 to 1.
    #[must_use]
    pub fn with_shades(self) -> Self {
        self.with_quantity(Quantity::Unknown).with_range(ValueRange::of_type(self.dtype))
    }

    pub(crate) fn set_range(&mut self, range: Option<ValueRange>) {
        let is_implied = |range: &ValueRange| self.dtype == DType::U8 && !range.is_chosen();
        self.range = range.and_then(|range| range.within(self.dtype)).filter(|range| !is_implied(range));
    }

    /// The same image as channel data of this acquisition. It fails if the shape contradicts that.
    pub fn acquired(self, acquisition: &Acquisition) -> Result<Self> {
        let acquired = Self { acquisition: Some(Interned::new(acquisition)?), ..self };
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
            () => return Ok(acquired.with_quantity(Quantity::Channels).with_geometry(Geometry::default())),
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
        Self { width, height, depth: self.depth.map(|_| depth), ..self }.resized_from(&self)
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
        if let Some(shape) = self.tensor {
            return write!(f, "a {shape} tensor of {}", self.dtype);
        }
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
