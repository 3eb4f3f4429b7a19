//! An image: pixels with their spec.

use std::fmt;

use std::sync::Arc;

use super::scratch::Scratch;
use super::{Geometry, ImageSpec, Kind, Payload};
use crate::array::{Array, Element, Expression, Number, ReadGuard, asarray};
use crate::gpu::Storage;
use crate::{Error, Result};

/// A 2D or 3D array of pixels with 1 to 4 channels, and its place in space.
///
/// Rows run top to bottom and channels are interleaved. Clones share the pixels.
///
/// ```
/// let image = cineflow::Image::from_vec(3, 2, vec![0u8, 1, 2, 3, 4, 5])?;
/// assert_eq!(image.spec().shape(), [2, 3]);
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone)]
pub struct Image(Arc<Parts>);

struct Parts {
    spec: ImageSpec,
    pixels: Array,
    /// The memory behind `pixels`, which kernels bind.
    storage: Arc<Storage>,
}

impl Image {
    /// An image of `values` in C order, whose number and type must fit `spec`.
    pub fn new<T: Element>(spec: ImageSpec, values: Vec<T>) -> Result<Self> {
        let bytes = spec.checked_bytes()?;
        if T::DTYPE != spec.dtype() || size_of_val(values.as_slice()) != bytes {
            let needed = bytes / spec.dtype().size();
            return Err(Error::shape(format!(
                "an image of {spec} cannot hold {} {} values; give it {needed} {} values",
                values.len(),
                T::DTYPE,
                spec.dtype()
            )));
        }
        Ok(Self::from_storage(spec, Storage::on_host(T::into_raw(values), bytes)))
    }

    /// A 2D image with one channel and unknown spacing.
    pub fn from_vec<T: Element>(width: usize, height: usize, values: Vec<T>) -> Result<Self> {
        Self::new(ImageSpec::new(width, height, T::DTYPE), values)
    }

    /// An image of an array's elements, computed now if they are not yet, and left on the device.
    ///
    /// The shape is read as in [`ImageSpec::shape`]; of three axes, a last one of at most 4 is the
    /// channels. One axis is a row, and `bool` becomes `u8`.
    pub fn from_array(array: impl Into<Expression>) -> Result<Self> {
        let array = asarray(array)?;
        Ok(Self::from_storage(ImageSpec::of_array(&array, None)?, array.packed_storage()?))
    }

    /// An image whose every byte `fill` writes, for readers that learn the type from a file.
    ///
    /// The memory is reused, so `fill` may find an earlier frame's bytes in it.
    pub fn filled(spec: ImageSpec, fill: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<Self> {
        let bytes = spec.checked_bytes()?;
        let mut memory = Scratch::new(bytes).ok_or_else(|| {
            Error::too_large(format!(
                "there is no memory for an image of {spec}; free some or use smaller frames"
            ))
        })?;
        fill(&mut memory.bytes_mut()[..bytes])?;
        Ok(Self::from_storage(spec, Storage::on_host(memory, bytes)))
    }

    /// An image whose elements are `number` of their indices, in the type of `spec`.
    pub(crate) fn of_numbers(spec: ImageSpec, number: impl Fn(usize) -> f64) -> Result<Self> {
        let (length, dtype) = (spec.checked_bytes()?, spec.dtype());
        let mut numbers = Vec::with_capacity(length);
        (0..length / dtype.size())
            .try_for_each(|index| Number::Float(number(index)).append_to(&mut numbers, dtype))?;
        Self::filled(spec, |bytes| {
            bytes.copy_from_slice(&numbers);
            Ok(())
        })
    }

    pub(crate) fn from_storage(spec: ImageSpec, storage: Arc<Storage>) -> Self {
        let pixels = Array::from_storage(storage.clone(), &spec.shape(), spec.dtype());
        Self(Arc::new(Parts { spec, pixels, storage }))
    }

    pub(crate) fn storage(&self) -> &Arc<Storage> {
        &self.0.storage
    }

    /// The size, channels, element type and geometry.
    pub fn spec(&self) -> &ImageSpec {
        &self.0.spec
    }

    /// The pixels, in the shape that [`ImageSpec::shape`] gives.
    pub fn array(&self) -> &Array {
        &self.0.pixels
    }

    /// The pixels in host memory, after waiting for the GPU if need be.
    pub fn read<T: Element>(&self) -> Result<ReadGuard<'_, T>> {
        self.array().read()
    }

    /// The same bytes, as `spec` describes them.
    pub(crate) fn viewed(&self, spec: ImageSpec) -> Self {
        Self::from_storage(spec, self.storage().clone())
    }

    /// The image that a tensor is underneath. Any other stays as it is.
    pub(crate) fn without_tensor_shape(self) -> Self {
        if self.spec().is_tensor() { self.viewed(self.spec().without_tensor_shape()) } else { self }
    }

    /// The image without its later channels, such as alpha. It is made on the host.
    pub(crate) fn first_channels(&self, channels: usize) -> Result<Self> {
        let spec = self.spec();
        if channels == spec.channels() {
            return Ok(self.clone());
        }
        let (stored, size) = (self.array().read_bytes()?, spec.dtype().size());
        Self::filled(spec.with_channels(channels), |bytes| {
            let pixels =
                bytes.chunks_exact_mut(channels * size).zip(stored.chunks_exact(spec.channels() * size));
            pixels.for_each(|(kept, whole)| kept.copy_from_slice(&whole[..kept.len()]));
            Ok(())
        })
    }

    /// The same pixels with the meaning of `spec`, whose size, channels and type must be the image's.
    pub fn with_spec(&self, spec: ImageSpec) -> Result<Self> {
        if spec.layout() != self.spec().layout() {
            return Err(Error::shape(format!(
                "an image of {} cannot take the spec of {spec}; change only what its pixels mean",
                self.spec()
            )));
        }
        Ok(self.viewed(spec))
    }

    /// The same pixels in another place.
    #[must_use]
    pub fn with_geometry(&self, geometry: Geometry) -> Self {
        self.viewed(self.spec().with_geometry(geometry))
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({})", self.spec())
    }
}

impl From<&Image> for Expression {
    fn from(image: &Image) -> Self {
        image.array().into()
    }
}

impl Kind for Image {
    fn into_payload(self) -> Payload {
        Payload::Image(self)
    }

    fn from_payload(payload: &Payload) -> Option<Self> {
        payload.image().cloned()
    }

    fn byte_size(&self) -> usize {
        self.storage().len()
    }
}
