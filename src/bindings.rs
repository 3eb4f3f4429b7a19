//! What the Python package needs beyond the public API: graphs by name, and memory by address.
//!
//! The two are released together, so unlike the rest of the crate this may change in any release.

use std::path::Path;

use crate::array::RawModule;
pub use crate::array::loan::{Loan, host_address, lend};
pub use crate::pipeline::batch::{Batch, Build, Draft, Outcome, Request, Stopper, Summary, Task, UNFINISHED};
pub use crate::pipeline::by_name::{
    AnyStream, NamedGraph, NumberedPorts, PortDescription, check_settings, ports_of,
};
use crate::{Acquisition, Array, DType, Error, Handle, Image, ImageSpec, Result, SourceOptions, Value};

/// An array whose bytes, in C order, `fill` writes.
pub fn array_from_bytes(
    shape: &[usize],
    dtype: DType,
    fill: impl FnOnce(&mut [u8]) -> Result<()>,
) -> Result<Array> {
    let mut words = crate::array::zeroed_words(shape, dtype)?;
    fill(&mut bytemuck::cast_slice_mut(&mut words)[..shape.iter().product::<usize>() * dtype.size()])?;
    Ok(Array::on_host(words, shape, dtype))
}

/// As [`Image::from_array`], with the geometry of `like` if that is as large.
pub fn image_like(array: &Array, like: Option<&ImageSpec>) -> Result<Image> {
    Ok(Image::from_storage(ImageSpec::of_result(array, like)?, array.packed_storage()?))
}

/// Gives it memory of its own in C order, so that the strides of its views hold after assignments.
pub fn make_whole(array: &mut Array) -> Result<()> {
    array.make_whole()
}

/// Whether kernels may write the buffer of this name.
pub fn is_written(module: &RawModule, name: &str) -> bool {
    module.is_written(name)
}

/// From the text of the file that [`Acquisition::load`] reads.
pub fn acquisition(json: &str) -> Result<Acquisition> {
    crate::frame::acquisition_from_json(json).map_err(Error::invalid)
}

/// As [`Handle::set`].
pub fn set_parameter(handle: &Handle, node: &str, name: &str, value: &Value) -> Result<()> {
    handle.set_by_id(handle.node_named(node)?, name, value)
}

/// Whether an output's name is that of an OpenIGTLink peer.
pub fn is_link(output: &str) -> bool {
    crate::IgtlAddress::is_one(output)
}

/// How a batch plays this recording.
pub fn batch_options(input: &Path) -> SourceOptions {
    SourceOptions::for_batch(input)
}

/// Changes with the size or the date of a file, or of the data behind it.
pub fn digest_of_files(path: &Path) -> String {
    crate::pipeline::batch::fingerprint::of_files(path)
}
