//! A `.npy` file as a stack of frames.

use std::fs::File;
use std::io::{BufReader, Seek};
use std::path::Path;

use super::format::Recording;
use super::raster::Axis::{self, Channel, Frame, X, Y, Z};
use super::raster::{Encoding, Location, Order, Raster};
use crate::array::files::header::{self, Header};
use crate::{Error, Result};

/// The header, and where the elements start.
fn read_header(path: &Path) -> Result<(Header, u64)> {
    let mut file = BufReader::new(File::open(path).map_err(Error::reading(path))?);
    let header = header::read(&mut file).map_err(|problem| Error::file(path, problem))?;
    Ok((header, file.stream_position().map_err(Error::reading(path))?))
}

pub(super) fn open(path: &Path) -> Result<Box<dyn Recording>> {
    let (header, start) = read_header(path)?;
    if let Some(raster) = super::channel_data::open(path, &header, start)? {
        return raster.finish();
    }
    let has_channels = !header.dtype.is_complex() && header.shape.last().is_some_and(|&last| last <= 4);
    let axes: &[Axis] = match header.shape.len() {
        1 => &[X],
        2 => &[Y, X],
        // A last axis of 1 or 2 is more likely a narrow frame than a picture's channels.
        3 if has_channels && header.shape[2] >= 3 => &[Y, X, Channel],
        3 => &[Frame, Y, X],
        4 if has_channels => &[Frame, Y, X, Channel],
        4 => &[Frame, Z, Y, X],
        5 if has_channels => &[Frame, Z, Y, X, Channel],
        _ => {
            return Err(Error::file(
                path,
                format!(
                    "the shape {:?} is no stack of frames; save (frame, row, column), with any slices before the rows and up to 4 channels last",
                    header.shape
                ),
            ));
        }
    };
    with_axes(path, &header, start, axes)?.finish()
}

/// `axes` says what each of the shape's is. The parts of complex numbers become two channels.
pub(super) fn with_axes(path: &Path, header: &Header, start: u64, axes: &[Axis]) -> Result<Raster> {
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
