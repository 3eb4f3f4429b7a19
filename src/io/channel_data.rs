//! A `.npy` file with a `.json` of the same name that describes its acquisition.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::format::Recording;
use super::npy;
use super::raster::{Axis, Raster};
use crate::array::files::header::Header;
use crate::frame::{AcquisitionFile, Form, ImageSpec};
use crate::staged_file::StagedFile;
use crate::{Error, Result};

const AXES: [(&str, Axis); 5] = [
    ("frame", Axis::Frame),
    ("transmit", Axis::Z),
    ("sample", Axis::Y),
    ("element", Axis::X),
    ("iq", Axis::Channel),
];

/// Where the description of `npy` goes. Fails if a file about something else is there.
pub(crate) fn place_of_description(npy: &Path) -> Result<PathBuf> {
    let json = npy.with_extension("json");
    if json.exists() && AcquisitionFile::read(&json)?.is_none() {
        return Err(Error::file(
            &json,
            "the channel data's acquisition would replace this; move it, or give the output another name",
        ));
    }
    Ok(json)
}

/// The description of an `npy` with so many `frames` of `spec`, or with one alone, if that is channel data.
pub(super) fn stage_description(
    npy: &Path,
    spec: &ImageSpec,
    frames: Option<usize>,
) -> Result<Option<StagedFile>> {
    let Some(acquisition) = spec.acquisition().filter(|_| spec.signal.form == Form::Channels) else {
        return Ok(None);
    };
    let channels = Some(spec.channels()).filter(|channels| *channels > 1);
    let lengths = [frames, spec.depth(), Some(spec.height()), Some(spec.width()), channels];
    let (axes, shape): (Vec<&str>, Vec<usize>) =
        AXES.iter().zip(lengths).filter_map(|((name, _), length)| Some((*name, length?))).unzip();
    let mut description = acquisition.to_json();
    (description["axes"], description["shape"]) = (axes.into(), shape.into());
    let mut file = StagedFile::create(&place_of_description(npy)?)?;
    file.append(format!("{description:#}\n").as_bytes())?;
    // A full disk shows now, before either file has its name.
    file.len().map(|_| Some(file))
}

/// `None` if there is no such description.
pub(super) fn open(path: &Path, header: &Header, start: u64) -> Result<Option<Raster>> {
    let Some(json) =
        ["json", "JSON"].into_iter().map(|ending| path.with_extension(ending)).find(|json| json.is_file())
    else {
        return Ok(None);
    };
    let Some(description) = AcquisitionFile::read(&json)? else { return Ok(None) };
    let acquisition = description.acquisition().map_err(|problem| Error::file(&json, problem))?;
    let shape = &header.shape;
    if let Some(stated) = description.get("shape").filter(|stated| **stated != Value::from(shape.clone())) {
        return Err(Error::file(
            &json,
            format!(
                "`shape` is {:.80}, but `{}` has {shape:?}; correct or remove it",
                stated.to_string(),
                path.display()
            ),
        ));
    }
    let usual = match shape.len() {
        2 => vec![Axis::Y, Axis::X],
        3 => vec![Axis::Frame, Axis::Y, Axis::X],
        _ => vec![Axis::Frame, Axis::Z, Axis::Y, Axis::X],
    };
    let named = |name: &Value| {
        Some(
            AXES.iter()
                .find(|(known, _)| {
                    name.as_str().is_some_and(|name| name.to_lowercase().trim_end_matches('s') == *known)
                })?
                .1,
        )
    };
    let axes =
        description.get("axes").map_or(Some(usual), |names| names.as_array()?.iter().map(named).collect());
    let fits = |axes: &Vec<Axis>| {
        let count = |wanted: Axis| {
            axes.iter().filter(|axis| **axis == wanted).count()
                + usize::from(wanted == Axis::Channel && header.dtype.is_complex())
        };
        axes.len() == shape.len()
            && AXES.iter().all(|(_, axis)| count(*axis) <= 1)
            && count(Axis::X) + count(Axis::Y) == 2
    };
    let axes = axes.filter(fits).ok_or_else(|| {
        Error::file(&json, format!("`axes` does not fit the shape {shape:?}; name each axis once, as frame, transmit, sample, element or iq"))
    })?;
    let mut raster = npy::with_axes(path, header, start, &axes)?;
    raster.signal =
        raster.spec().acquired(&acquisition).map_err(|error| Error::file(path, error.to_string()))?.signal;
    let pulses = (acquisition.transmits() * acquisition.ensemble) as f64;
    raster.times = acquisition.prf.map(|prf| (Duration::ZERO, Duration::from_secs_f64(pulses / prf)));
    Ok(Some(raster))
}
