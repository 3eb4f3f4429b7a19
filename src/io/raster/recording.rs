//! Plays a stored array as frames.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Axis, Data, Encoding, Location, Order};
use crate::array::DType;
use crate::frame::{Frame, Image, ImageSpec, Metadata};
use crate::io::plus::{self, FrameFields};
use crate::io::recording::{Recording, frame_bytes};
use crate::io::rescale::Rescale;
use crate::io::{meaning, slices};
use crate::{Error, Result};

/// Frames that do not lie together cost a pass over the file for each batch of this size.
const BYTES_PER_BATCH: usize = 128 << 20;

/// A format's reader makes one, and sets what else its header says.
pub struct Raster {
    path: PathBuf,
    order: Order,
    dtype: DType,
    /// The number of the first gathered frame, and the frames.
    batch: (usize, Vec<u8>),
    pub data: Data,
    /// What the format's own fields say of the frames, whose type is the one after any rescaling.
    pub spec: ImageSpec,
    pub is_big_endian: bool,
    pub rescale: Option<Rescale>,
    /// The first frame's time and the step to the next, unless the frames have their own.
    pub times: Option<(Duration, Duration)>,
    pub shared: Metadata,
    pub per_frame: FrameFields,
    /// A file beside it that says what the pixels are.
    pub description: Option<PathBuf>,
}

impl Raster {
    /// `locate` is not called if there are no pixels, as in a file that holds only tracking.
    pub fn new(
        path: &Path,
        order: Order,
        dtype: DType,
        encoding: Encoding,
        locate: impl FnOnce() -> Result<Location>,
    ) -> Result<Self> {
        let bytes = order.bytes(dtype).ok_or_else(|| {
            Error::file(path, "the header describes more data than a file can hold; correct the size")
        })?;
        if order.length(Axis::Frame) == 0 {
            return Err(Error::file(
                path,
                "the header describes no frames; correct the size, or record it again",
            ));
        }
        if bytes > 0 {
            frame_bytes(path, &order.spec(dtype).with_depth(None))?;
        }
        let location = if bytes > 0 { locate()? } else { Location::Local(path.into(), 0) };
        Ok(Self {
            path: path.into(),
            spec: order.spec(dtype),
            order,
            dtype,
            batch: (0, Vec::new()),
            data: Data::new(location, encoding, bytes),
            is_big_endian: false,
            rescale: None,
            times: None,
            shared: Metadata::default(),
            per_frame: FrameFields::default(),
            description: None,
        })
    }

    /// Refuses a file without pixels, unless its frames have fields.
    pub fn finish(mut self) -> Result<Box<dyn Recording>> {
        self.take_meaning().map_err(|problem| Error::file(&self.path, problem))?;
        let (is_empty, frames) = (self.stored().pixels() == 0, self.frames());
        self.per_frame.check(frames).map_err(|problem| Error::file(&self.path, problem))?;
        if is_empty && frames > self.per_frame.count().saturating_mul(2) {
            return Err(Error::file(
                &self.path,
                "the size is 0 along an axis, so the file has no pixels; correct it",
            ));
        }
        Ok(Box::new(self))
    }

    /// Completes the spec with PLUS's conventions and with our own fields, which then are no metadata.
    fn take_meaning(&mut self) -> Result<(), String> {
        if let Some(axes) = self.shared.get(meaning::AXES).and_then(|axes| axes.parse().ok()) {
            self.order.set_frame_axes(axes);
        }
        let stated = self.spec.with_depth(self.stored().depth());
        let known = plus::placed(stated, self.shared.get(plus::ORIENTATION), self.per_frame.count() > 0);
        let spec = meaning::with_shared_fields(known, &stated, self.shared.iter())?;
        self.spec = meaning::with_fields(spec, self.per_frame.pairs(0))?;
        if let Some(lines) = plus::rf_form(&self.shared, &self.spec) {
            self.spec = self.spec.with_quantity(lines);
        }
        self.shared.remove(meaning::is_own);
        Ok(())
    }

    fn stored(&self) -> ImageSpec {
        self.order.spec(self.dtype)
    }

    fn spec_of(&self, index: u64) -> Result<ImageSpec> {
        meaning::with_fields(self.spec, self.per_frame.pairs(index))
            .map_err(|problem| Error::file(&self.path, format!("in frame {index}, {problem}")))
    }

    /// The pixels of `spec`, which is a whole frame or its slice `z`.
    fn part(&mut self, index: u64, z: usize, spec: ImageSpec) -> Result<Frame<Image>> {
        if spec.pixels() == 0 {
            return Err(Error::file(
                &self.path,
                "this holds tracking and no pixels; `cineflow info --json` prints its transforms",
            ));
        }
        let stored = spec.with_dtype(self.dtype);
        let (whole, length) = (self.stored().bytes(), frame_bytes(&self.path, &stored)?);
        let start = index * whole as u64 + z as u64 * length as u64;
        let is_plain = self.order.is_plain();
        if is_plain {
            self.data.check(start, length as u64)?
        } else {
            self.gather(index as usize)?
        }
        let image = Image::filled(stored, |bytes| {
            if is_plain {
                self.data.read(start, bytes)?;
            } else {
                bytes.copy_from_slice(&self.batch.1[start as usize - self.batch.0 * whole..][..length]);
            }
            if self.is_big_endian && !matches!(self.data.encoding, Encoding::Text(_)) {
                bytes.chunks_exact_mut(self.dtype.size()).for_each(<[u8]>::reverse);
            }
            Ok(())
        })?;
        let image = self.rescale.map_or(Ok(image.clone()), |rescale| rescale.apply(&image))?;
        Ok(self.fields(index).unwrap_or(Frame::new(())).carrying(image))
    }

    fn gather(&mut self, index: usize) -> Result<()> {
        let whole = frame_bytes(&self.path, &self.stored())?;
        let per_batch = (BYTES_PER_BATCH / whole).max(1);
        let first = index / per_batch * per_batch;
        if self.batch.0 != first || self.batch.1.is_empty() {
            self.check()?;
            let count = per_batch.min(self.order.length(Axis::Frame) - first);
            let mut frames = std::mem::take(&mut self.batch.1);
            let missing = (count * whole).saturating_sub(frames.len());
            frames.try_reserve_exact(missing).map_err(|cause| Error::reading(&self.path)(cause.into()))?;
            frames.resize(count * whole, 0);
            self.order.gather(&mut self.data, self.dtype.size(), first, &mut frames)?;
            self.batch = (first, frames);
        }
        Ok(())
    }
}

impl Recording for Raster {
    fn frames(&self) -> u64 {
        self.order.length(Axis::Frame) as u64
    }

    fn spec(&self) -> ImageSpec {
        self.spec
    }

    fn read(&mut self, index: u64) -> Result<Frame<Image>> {
        self.part(index, 0, self.spec_of(index)?)
    }

    fn read_slice(&mut self, index: u64, z: usize) -> Option<Result<Frame<Image>>> {
        Some(self.spec_of(index).and_then(|volume| self.part(index, z, slices::first_slice(&volume))))
    }

    fn is_compressed(&self) -> bool {
        self.data.encoding != Encoding::Raw
    }

    fn fields(&self, index: u64) -> Option<Frame<()>> {
        let (metadata, own_time) = self.per_frame.of(index, &self.shared);
        let regular =
            self.times.and_then(|(first, step)| first.checked_add(step.checked_mul(index.try_into().ok()?)?));
        Some(own_time.or(regular).into_iter().fold(Frame::new(()).with_metadata(metadata), Frame::with_time))
    }

    fn check(&mut self) -> Result<()> {
        self.data.check_whole(self.order.bytes(self.dtype).unwrap_or(0))
    }

    fn data_files(&self) -> Vec<PathBuf> {
        let location = &self.data.location;
        let files =
            (0..location.count()).map(|index| location.file(index).0).take_while(|path| path.exists());
        files.chain(self.description.clone()).collect()
    }
}
