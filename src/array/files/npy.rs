//! One array in a `.npy` file.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use super::header::{self, Header};
use crate::array::dense::no_host_memory;
use crate::array::{Array, DType, Expression, asarray};
use crate::output::StagedFile;
use crate::{Error, Result};

/// Reads a `.npy` file into host memory, in either byte order and in C or Fortran order.
pub fn load(path: impl AsRef<Path>) -> Result<Array> {
    let path = path.as_ref();
    let file = File::open(path).map_err(Error::reading(path))?;
    read(&mut BufReader::new(file)).map_err(|problem| Error::file(path, problem))
}

/// Writes a `.npy` file, whole or not at all.
pub fn save(path: impl AsRef<Path>, array: impl Into<Expression>) -> Result<()> {
    let array = asarray(array)?;
    let (bytes, mut file) = (array.read_bytes()?, StagedFile::create(path.as_ref())?);
    file.append(&header::write(array.shape(), array.dtype(), 0))?;
    file.append(&bytes)?;
    file.commit()
}

pub(super) fn read(reader: &mut impl Read) -> Result<Array, String> {
    let Header { mut shape, dtype, is_big_endian, is_fortran_order, .. } = header::read(reader)?;
    let length = shape.iter().product::<usize>() * dtype.size();
    // Memory grows with what is really there, whatever the header claims.
    let (mut words, mut filled) = (Vec::<u64>::new(), 0);
    while filled < length {
        let end = length.min((2 * filled).max(1 << 20));
        words
            .try_reserve_exact(end.div_ceil(8) - words.len())
            .map_err(|_| no_host_memory(&shape, dtype).to_string())?;
        words.resize(end.div_ceil(8), 0);
        reader.read_exact(&mut bytemuck::cast_slice_mut(&mut words)[filled..end]).map_err(|error| {
            format!("the {length} bytes of {shape:?} {dtype} cannot be read ({error}); save or copy it again")
        })?;
        filled = end;
    }
    let bytes: &mut [u8] = &mut bytemuck::cast_slice_mut(&mut words)[..length];
    if is_big_endian {
        bytes.chunks_exact_mut(dtype.real().size()).for_each(<[u8]>::reverse);
    }
    if dtype == DType::Bool {
        bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
    }
    if is_fortran_order {
        shape.reverse();
    }
    let array = Array::on_host(words, &shape, dtype);
    Ok(if is_fortran_order { array.transpose() } else { array })
}
