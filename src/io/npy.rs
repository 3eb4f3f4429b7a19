//! A `.npy` file as a stack of frames.

use std::fs::File;
use std::io::{BufReader, Seek};
use std::path::Path;

use super::raster::Axis::{self, Channel, Frame, X, Y, Z};
use super::raster::{Encoding, Location, Order, Raster};
use super::recording::Recording;
use crate::array::files::header::{self, Header};
use crate::{Error, ImageSpec, Result};

/// The header, and where the elements start.
fn read_header(path: &Path) -> Result<(Header, u64)> {
    let mut file = BufReader::new(File::open(path).map_err(Error::reading(path))?);
    let header = header::read(&mut file).map_err(|problem| Error::file(path, problem))?;
    Ok((header, file.stream_position().map_err(Error::reading(path))?))
}

/// A shape may fit several kinds of frames, and the format has no field to say which. So where the usual
/// reading would be wrong, one to four tabs in the header choose the axes that come before the rows.
const LEADING_AXES: [&[Axis]; 4] = [&[], &[Frame], &[Z], &[Frame, Z]];
/// So many tabs say that the file is one tensor, and one more that it is a stack of them.
const TENSOR_TABS: usize = LEADING_AXES.len() + 1;

/// What the axes of a shape usually are.
pub(super) fn usual_axes(shape: &[usize], is_complex: bool) -> Option<&'static [Axis]> {
    let has_channels = !is_complex && shape.last().is_some_and(|&last| last <= 4);
    Some(match shape.len() {
        1 => &[X],
        2 => &[Y, X],
        // A last axis of 1 or 2 is more likely a narrow frame than a picture's channels.
        3 if has_channels && shape[2] >= 3 => &[Y, X, Channel],
        3 => &[Frame, Y, X],
        4 if has_channels => &[Frame, Y, X, Channel],
        4 => &[Frame, Z, Y, X],
        5 if has_channels => &[Frame, Z, Y, X, Channel],
        _ => return None,
    })
}

/// The axes that the header's tabs choose, if they fit its shape.
fn stated_axes(header: &Header) -> Option<Vec<Axis>> {
    let leading = LEADING_AXES.get(header.tabs.checked_sub(1)?).filter(|_| !header.dtype.is_complex())?;
    match header.shape.len().checked_sub(leading.len())? {
        2 => Some([leading, &[Y, X][..]].concat()),
        3 => Some([leading, &[Y, X, Channel][..]].concat()),
        _ => None,
    }
}

/// The header of so many `frames`, or of one alone.
pub(super) fn header(spec: &ImageSpec, frames: Option<usize>) -> Vec<u8> {
    let shape: Vec<usize> = frames.into_iter().chain(spec.shape()).collect();
    if spec.is_tensor() {
        return header::write(&shape, spec.dtype(), TENSOR_TABS + usize::from(frames.is_some()));
    }
    let choice = usize::from(frames.is_some()) + 2 * usize::from(spec.depth().is_some());
    let channels = (spec.channels() > 1).then_some(Channel);
    let axes = [LEADING_AXES[choice], &[Y, X], channels.as_slice()].concat();
    header::write(&shape, spec.dtype(), if usual_axes(&shape, false) == Some(&axes) { 0 } else { choice + 1 })
}

/// With `is_numbered`, the file is one frame of many.
pub(super) fn open(path: &Path, is_numbered: bool) -> Result<Box<dyn Recording>> {
    let (header, start) = read_header(path)?;
    if let Some(raster) =
        super::channel_data::open(path, &header, |axes| with_axes(path, &header, start, axes))?
    {
        return raster.finish();
    }
    let usual = match header.shape[..] {
        [rows, _, 2] if is_numbered && rows > 1 && !header.dtype.is_complex() => Some(&[Y, X, Channel][..]),
        _ => usual_axes(&header.shape, header.dtype.is_complex()),
    };
    let is_tensor = (TENSOR_TABS..=TENSOR_TABS + 1).contains(&header.tabs);
    match stated_axes(&header).or(usual.map(Vec::from)).filter(|_| !is_tensor) {
        Some(axes) => with_axes(path, &header, start, &axes)?.finish(),
        None => tensors(path, &header, start, !is_numbered && header.tabs != TENSOR_TABS)?.finish(),
    }
}

/// Reads an array that holds no pictures. With `is_stack`, its first axis counts the frames.
fn tensors(path: &Path, header: &Header, start: u64, is_stack: bool) -> Result<Raster> {
    let (frames, shape) = match header.shape.split_first() {
        Some((frames, shape)) if is_stack || header.tabs == TENSOR_TABS + 1 => (*frames, shape),
        _ => (1, &header.shape[..]),
    };
    let spec = ImageSpec::tensor(shape, header.dtype).ok().filter(|_| !header.is_fortran_order).ok_or_else(|| {
        Error::file(
            path,
            format!(
                "the shape {:?} is no stack of frames; save (frame, row, column), with any slices before the rows and up to 4 channels last, or real tensors of up to 8 axes in C order",
                header.shape
            ),
        )
    })?;
    let [width, height, depth] = spec.extent();
    let mut order = vec![(X, width), (Y, height)];
    order.extend(spec.depth().map(|_| (Z, depth)).into_iter().chain([(Frame, frames)]));
    let locate = || Ok(Location::Local(path.into(), start));
    let mut raster = Raster::new(path, Order(order), spec.dtype(), Encoding::Raw, locate)?;
    (raster.spec, raster.is_big_endian) = (spec, header.is_big_endian);
    Ok(raster)
}

/// `axes` says what each of the shape's is. The parts of complex numbers become two channels.
fn with_axes(path: &Path, header: &Header, start: u64, axes: &[Axis]) -> Result<Raster> {
    let mut order: Vec<_> = axes.iter().copied().zip(header.shape.iter().copied()).collect();
    if !header.is_fortran_order {
        order.reverse();
    }
    if header.dtype.is_complex() {
        order.insert(0, (Channel, 2));
    }
    let dtype = header.dtype.real().as_pixel();
    let mut raster =
        Raster::new(path, Order(order), dtype, Encoding::Raw, || Ok(Location::Local(path.into(), start)))?;
    raster.is_big_endian = header.is_big_endian;
    Ok(raster)
}
