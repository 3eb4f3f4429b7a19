//! What the Python package needs beyond the public API: graphs by name, and memory by address.
//!
//! The two are released together, so unlike the rest of the crate this may change in any release.

use std::path::Path;

use crate::array::RawModule;
pub use crate::array::loan::{Loan, lend};
use crate::pipeline::SourceOptions;
pub use crate::pipeline::batch::{
    Batch, Build, Draft, Item, Outcome, Request, Stopper, Summary, Task, UNFINISHED,
};
pub use crate::pipeline::built_in::samples_table;
pub use crate::pipeline::by_name::{
    AnyStream, NamedGraph, NumberedPorts, PortDescription, ShapedPorts, check_settings, outputs_of_source,
    ports_of, ports_with,
};
use crate::{Acquisition, Array, DType, Error, Handle, Image, ImageSpec, Registry, Result, Value};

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

/// Does what [`Image::from_array`] does, and reads three axes as a volume if `like` is one.
pub fn image_like(array: &Array, like: Option<&ImageSpec>) -> Result<Image> {
    Ok(Image::from_storage(ImageSpec::of_array(array, like)?, array.packed_storage()?))
}

/// Gives the address of the pixels on the host, which stay there unchanged while a clone of the image lives.
pub fn host_address(image: &Image) -> Result<usize> {
    Ok(image.storage().read()?.as_ptr().expose_provenance())
}

/// Gives an array memory of its own in C order, so that the strides of its views hold after assignments.
pub fn make_whole(array: &mut Array) -> Result<()> {
    array.make_whole()
}

/// Whether kernels may write the buffer of this name.
pub fn is_written(module: &RawModule, name: &str) -> bool {
    module.is_written(name)
}

/// Reads an acquisition from the text of the file that [`Acquisition::load`] reads.
pub fn acquisition(json: &str) -> Result<Acquisition> {
    crate::frame::acquisition_from_json(json).map_err(Error::syntax)
}

/// Does what [`Handle::set`] does, for the node of this name.
pub fn set_parameter(handle: &Handle, node: &str, name: &str, value: &Value) -> Result<()> {
    handle.set_by_id(handle.node_named(node)?, name, value)
}

/// Whether an output's name is that of an OpenIGTLink peer.
pub fn is_link(output: &str) -> bool {
    Registry::default().names_a_peer(output.as_ref())
}

/// How a batch plays this recording.
pub fn batch_options(item: &Item) -> SourceOptions {
    SourceOptions::for_batch(item)
}

/// The studies of an export as `cineflow info --json` has them, with all patient fields.
pub fn export_json(path: &Path) -> Result<String> {
    Ok(crate::io::export::Export::open(path)?.table(None, true).json().to_string())
}

/// A digest that changes with the size or the date of a file, or of the data behind it.
pub fn digest_of_files(path: &Path) -> String {
    crate::pipeline::batch::fingerprint::of_files(path, &crate::io::Formats::default())
}
