//! The formats that a program knows, and which of them a file has.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::signs::{extension, is_dicom, one_of, start_of};
use super::{FileWriter, Format, MeshWriter, OutputOptions, Recording, TableWriter};
use super::{matlab, metaimage, nifti, npy, nrrd, picture, tiff, video};
use crate::{Error, Result};

const VIDEO: [&str; 21] = [
    "mp4", "m4v", "mov", "avi", "mkv", "webm", "wmv", "mpg", "mpeg", "ts", "mts", "m2ts", "flv", "ogv",
    "gif", "y4m", "3gp", "h264", "hevc", "m2v", "vob",
];
/// These hold bare pixels, which may start with any bytes.
const DATA_FILES: [&str; 2] = ["raw", "zraw"];

/// A list of file formats. The default has the built-in ones, and a [`Registry`](crate::Registry) has its own.
///
/// Of the formats with one extension, the latest that can do the work is taken.
#[derive(Clone, Debug)]
pub struct Formats(Arc<Vec<Format>>);

impl Default for Formats {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Formats> = LazyLock::new(|| Formats(Arc::new(built_in())));
        BUILT_IN.clone()
    }
}

impl Formats {
    /// Adds a format.
    pub fn add(&mut self, format: Format) -> &mut Self {
        Arc::make_mut(&mut self.0).push(format);
        self
    }

    /// Every format, in the order in which they were added.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Format> {
        self.0.iter()
    }

    /// The formats that have the extension of `path`, latest first.
    pub(crate) fn named_by(&self, path: &Path) -> impl Iterator<Item = &Format> + use<'_> {
        let own = extension(path);
        self.iter().rev().filter(move |format| format.extensions().contains(&own))
    }

    /// Finds the format that reads a file, by its extension or else by its first bytes.
    pub(super) fn reader_of(&self, path: &Path) -> Option<&Format> {
        self.named_by(path).find(|format| format.is_read()).or_else(|| {
            let may_have_a_mark = !DATA_FILES.contains(&extension(path).as_str()) && path.is_file();
            let start = may_have_a_mark.then(|| start_of(path).ok())??;
            self.iter().rfind(|format| format.is_start.is_some_and(|is_start| is_start(&start)))
        })
    }

    /// Opens a file, which with `is_numbered` is one frame of several.
    pub(super) fn open(&self, path: &Path, is_numbered: bool) -> Result<Box<dyn Recording>> {
        match self.reader_of(path) {
            Some(format) => format.open(path, is_numbered),
            None => start_of(path).and(Err(Error::file(
                path,
                format!("this kind of file cannot be read; give a {} file", self.readable()),
            ))),
        }
    }

    /// Like [`Formats::open`], for the array that `dataset` names, if it names one.
    pub(super) fn open_chosen(
        &self,
        path: &Path,
        is_numbered: bool,
        dataset: Option<&str>,
    ) -> Result<Box<dyn Recording>> {
        match dataset.and_then(|name| Some((self.reader_of(path)?, name))) {
            Some((format, name)) => format.open_array(path, name),
            None => self.open(path, is_numbered),
        }
    }

    /// Names the formats that are read, for a message.
    pub(super) fn readable(&self) -> String {
        let names = self.iter().filter(|format| format.is_read()).map(|format| format.name().into());
        one_of(&names.collect::<Vec<_>>())
    }
}

fn built_in() -> Vec<Format> {
    let images = |format: Format| {
        format.screening_writer(|path, options: &OutputOptions| {
            let writer = FileWriter::create(path)?.keeping(options);
            Ok(if options.is_compressed() { writer.compressed() } else { writer })
        })
    };
    let tables = |format: Format| {
        format.screening_writer(|path, options| Ok(TableWriter::create(path)?.keeping(options)))
    };
    let meshes = |format: Format| format.screening_writer(|path, _| MeshWriter::create(path));
    vec![
        Format::new("MetaImage", ["mha", "mhd"]).reader(metaimage::open),
        Format::new("DICOM", ["dcm", "dicom"])
            .reader(open_dicom)
            .with_exports()
            .recognized_by(is_dicom)
            .self_contained(),
        Format::new("NRRD", ["nrrd", "nhdr"]).reader(nrrd::open),
        Format::new("NIfTI", ["nii", "nii.gz", "hdr", "hdr.gz"]).reader(nifti::open),
        Format::new("NumPy", ["npy"])
            .reader(|path| npy::open(path, false))
            .numbered_reader(|path| npy::open(path, true)),
        Format::new("HDF5", ["h5", "hdf5", "hdf", "uff"])
            .reader(|path| open_hdf5(path, None))
            .dataset_reader(|path, name| open_hdf5(path, Some(name)))
            .recognized_by(is_hdf5)
            .self_contained(),
        Format::new("MATLAB", ["mat"])
            .reader(|path| matlab::open(path, None))
            .dataset_reader(|path, name| matlab::open(path, Some(name)))
            .recognized_by(matlab::is_start)
            .self_contained(),
        Format::new("PNG", ["png", "apng"]).reader(picture::open).self_contained(),
        Format::new("BMP", ["bmp"]).reader(picture::open).self_contained(),
        Format::new("JPEG", ["jpg", "jpeg"]).reader(picture::open).self_contained(),
        Format::new("TIFF", ["tif", "tiff"]).reader(tiff::open).self_contained(),
        Format::new("video", VIDEO).reader(video::open).self_contained(),
        images(Format::new("NumPy", ["npy"])),
        images(Format::new("PNG", ["png"])).in_several_files(),
        images(Format::new("MetaImage", ["mha"])).compressible(),
        images(Format::new("MetaImage", ["mhd"])).compressible().in_several_files(),
        images(Format::new("NRRD", ["nrrd"])).compressible(),
        images(Format::new("NRRD", ["nhdr"])).compressible().in_several_files(),
        images(Format::new("NIfTI", ["nii"])),
        images(Format::new("NIfTI", ["nii.gz"])).compressible(),
        images(Format::new("DICOM", ["dcm"])),
        #[cfg(feature = "hdf5")]
        Format::new("UFF", ["uff"]).encoder(|_| super::uff::Writer::default()),
        images(Format::new("video", ["mp4", "gif"])),
        meshes(Format::new("STL", ["stl"])),
        meshes(Format::new("PLY", ["ply"])),
        tables(Format::new("table", ["csv", "jsonl"])),
    ]
}

#[cfg_attr(not(feature = "dicom"), expect(unused_variables))]
fn open_dicom(path: &Path) -> Result<Box<dyn Recording>> {
    #[cfg(feature = "dicom")]
    return super::dicom::open(path);
    #[cfg(not(feature = "dicom"))]
    Err(super::signs::no_dicom())
}

pub(super) fn is_hdf5(start: &[u8]) -> bool {
    start.starts_with(b"\x89HDF\r\n\x1a\n")
}

#[cfg_attr(not(feature = "hdf5"), expect(unused_variables))]
fn open_hdf5(path: &Path, name: Option<&str>) -> Result<Box<dyn Recording>> {
    #[cfg(feature = "hdf5")]
    return super::hdf5::open(path, name);
    #[cfg(not(feature = "hdf5"))]
    Err(no_hdf5())
}

#[cfg(not(feature = "hdf5"))]
pub(super) fn no_hdf5() -> Error {
    Error::MissingFeature { action: "read or write HDF5, UFF and MATLAB 7.3", feature: "hdf5" }
}
