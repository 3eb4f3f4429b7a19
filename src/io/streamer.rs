//! The source that plays files.

use std::fmt;
use std::path::{Path, PathBuf};

use super::export::Export;
use super::format::{no_datasets, opened};
use super::listing::Listing;
use super::recording::{Recording, frame_bytes};
use super::slices::Slices;
use super::volumes::Volumes;
use super::watch::Watch;
use super::{Formats, Selection, sequence};
use crate::frame::{
    BeamData, ChannelData, Frame, Image, ImageSpec, Kind, KindId, Quantity, Tensor, Waveform,
};
use crate::graph::{Playback, Source, SourceContext};
use crate::output::Inputs;
use crate::{Error, Result};

/// Plays a file, a folder of frames in natural order, a pattern in which `#` stands for the
/// frame number, or a series of a [DICOM export](super::export).
///
/// Numbers may start anywhere and be padded or not. A gap in them, like any file that cannot be
/// read, ends the run with an error after the frames before it. `docs/formats.md` has the formats.
///
/// ```no_run
/// let heart = cineflow::FileStreamer::open("heart/US-2D_#.mhd")?.looping().fps(40.0);
/// # Ok::<(), cineflow::Error>(())
/// ```
pub struct FileStreamer<K = Image> {
    listing: Listing,
    recording: Box<dyn Recording>,
    position: u64,
    playback: Playback,
    _protected: Inputs,
    watch: Watch,
    as_kind: fn(Image) -> Result<K>,
}

impl FileStreamer {
    /// Finds the files and reads the first header.
    pub fn open(input: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(input, &Formats::default())
    }

    /// Like [`FileStreamer::open`], for a program that has added formats of its own.
    pub fn open_with(input: impl AsRef<Path>, formats: &Formats) -> Result<Self> {
        Self::open_selected(input, formats, &Selection::default())
    }

    /// Opens one series of a DICOM export. They count from 1, as `cineflow info` lists them.
    pub fn open_series(input: impl AsRef<Path>, number: u32) -> Result<Self> {
        Self::open_selected(input, &Formats::default(), &Selection::default().series(number))
    }

    /// Opens the array of this name in a file that has several, or in each of numbered files.
    pub fn open_dataset(input: impl AsRef<Path>, name: &str) -> Result<Self> {
        Self::open_selected(input, &Formats::default(), &Selection::default().dataset(name))
    }

    /// Like [`FileStreamer::open_with`], for one of the recordings that the input holds.
    pub fn open_selected(input: impl AsRef<Path>, formats: &Formats, selection: &Selection) -> Result<Self> {
        let input = input.as_ref();
        if let Some(export) = Export::find(input, formats, selection.series.is_some())? {
            return Self::of_export(input, &export, selection);
        }
        let (listing, dataset) = (Listing::new(input, formats)?, selection.dataset.as_deref());
        let format = formats.reader_of(&listing.files[0]);
        match (selection.series, format.is_some_and(|format| format.has_exports)) {
            (None, _) | (Some(1), true) => {}
            (Some(number), true) => {
                let problem =
                    format!("this is one series, so it has no series {number}; leave out `--series`");
                return Err(Error::file(input, problem));
            }
            (Some(_), false) => {
                return Err(Error::file(
                    input,
                    "only a DICOM export has series to choose from; leave out `--series`",
                ));
            }
        }
        let recording = match (&listing.files[..], format.and_then(|format| format.open_folder.as_ref())) {
            ([file], _) => formats.open_chosen(file, false, dataset),
            (files, Some(open)) if input.is_dir() && dataset.is_none() => opened(input, || open(files)),
            (files, _) => sequence::open(files.into(), formats, dataset),
        }?;
        Ok(Self::new(listing, recording, &[]))
    }

    /// Plays the selected series of the `export` that was found at `input`.
    pub(crate) fn of_export(input: &Path, export: &Export, selection: &Selection) -> Result<Self> {
        if selection.dataset.is_some() {
            return Err(no_datasets(input, "DICOM"));
        }
        if !selection.is_quiet {
            export.tell_notes();
            export.tell_of_other_meanings(selection.series);
        }
        let series = export.chosen(selection.series)?;
        let listing = Listing::of_files(series.clips.iter().map(|clip| clip.path.clone()).collect());
        Ok(Self::new(listing, opened(input, || export.recording(series))?, &export.files))
    }

    /// No output may replace the files that are played, nor the `other_inputs`.
    fn new(listing: Listing, recording: Box<dyn Recording>, other_inputs: &[PathBuf]) -> Self {
        let data_files = recording.data_files();
        let watch = Watch::new(&listing.files, &data_files);
        let _protected = Inputs::protect(listing.files.iter().chain(other_inputs).cloned().chain(data_files));
        Self {
            listing,
            recording,
            position: 0,
            playback: Playback::default(),
            _protected,
            watch,
            as_kind: |image| Ok(image.without_tensor_shape()),
        }
    }

    /// How many leads the ECG that is stored with the frames has, or 0. [`FileStreamer::with_ecg`] sends it.
    pub fn ecg_leads(&self) -> usize {
        self.recording.ecg_leads()
    }

    /// The samples of one lead, counted from 0, that belong to a frame.
    pub(crate) fn read_ecg(&mut self, lead: usize, index: u64) -> Result<Waveform> {
        self.recording.read_ecg(lead, index)
    }

    /// The number of the frame that it reads next.
    pub(super) fn position(&self) -> u64 {
        self.position
    }

    /// Plays each slice of a volume as a frame. Other recordings stay as they are.
    #[must_use]
    pub fn slices(self) -> Self {
        Self { recording: Slices::of(self.recording), ..self }
    }

    /// Plays the frames as the slices of a volume. A recording of volumes stays as it is.
    ///
    /// It fails if the frames have places that form no regular stack. The spacing is unknown unless the file
    /// says how far apart they lie.
    pub fn volume(mut self) -> Result<Self> {
        self.check()?;
        Ok(Self { recording: Volumes::of(self.recording, &self.listing.files[0])?, ..self })
    }

    /// Whether this is a `.npy` file with its acquisition beside it.
    pub(crate) fn holds_channel_data(&self) -> bool {
        self.first_spec().quantity() == Quantity::Channels
    }

    /// Whether this is a PLUS sequence of RF lines, or beamformed data.
    pub(crate) fn holds_beam_data(&self) -> bool {
        matches!(self.first_spec().quantity(), Quantity::Lines(_) | Quantity::Beamformed)
    }

    /// Sends the frames as channel data, with the acquisition in the `.json` beside the file.
    pub fn channel_data(self) -> Result<FileStreamer<ChannelData>> {
        if !self.holds_channel_data() {
            return Err(Error::file(
                &self.files()[0],
                "this is no channel data; give a .npy file with a .json of the same name that describes the acquisition",
            ));
        }
        Ok(self.sending(ChannelData::of))
    }

    /// Sends the frames as beam data: a PLUS sequence's RF lines, or else columns of RF or IQ.
    pub fn beam_data(self) -> FileStreamer<BeamData> {
        self.sending(BeamData::new)
    }

    /// Sends the frames as tensors. Those that a `.npy` file was written from get their shape back.
    pub fn tensors(self) -> FileStreamer<Tensor> {
        self.sending(Tensor::new)
    }

    fn sending<K>(self, as_kind: fn(Image) -> Result<K>) -> FileStreamer<K> {
        let Self { listing, recording, position, playback, _protected, watch, .. } = self;
        FileStreamer { listing, recording, position, playback, _protected, watch, as_kind }
    }
}

impl<K> FileStreamer<K> {
    /// The number of frames, up to any gap.
    pub fn frame_count(&self) -> u64 {
        self.recording.frames()
    }

    /// The first frame's size, type and geometry. The size is 0 if the file holds only tracking.
    pub fn first_spec(&self) -> ImageSpec {
        self.recording.spec()
    }

    /// A frame's time and metadata without its pixels, if one header has them for all frames.
    pub(crate) fn fields(&self, index: u64) -> Option<Frame<()>> {
        self.recording.fields(index.min(self.frame_count() - 1)).filter(|_| index < self.frame_count())
    }

    #[cfg(fuzzing)]
    pub(super) fn into_recording(self) -> Box<dyn Recording> {
        self.recording
    }

    /// The files that it will open.
    pub(crate) fn files(&self) -> &[PathBuf] {
        &self.listing.files
    }

    fn gap_error(&self) -> Option<Error> {
        self.listing.gap_error().or_else(|| self.recording.gap_error())
    }

    /// Fails now if the numbering has a gap, or a file is too short for its frames.
    pub(crate) fn check(&mut self) -> Result<()> {
        self.gap_error().map_or_else(|| self.recording.check(), Err)
    }

    crate::graph::playback_builders!();
}

impl<K> fmt::Debug for FileStreamer<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileStreamer")
            .field("first_file", &self.files()[0])
            .field("frames", &self.frame_count())
            .finish_non_exhaustive()
    }
}

impl<K: Kind> Source for FileStreamer<K> {
    type Kind = K;

    fn playback(&self) -> Playback {
        // A gap counts as a frame that fails, so that the run comes to it.
        self.playback.length(self.frame_count().saturating_add(self.gap_error().is_some().into()))
    }

    fn spec(&self) -> Option<ImageSpec> {
        // If the spec is past a limit, reading the first frame says so.
        let spec = Some(self.first_spec()).filter(|spec| frame_bytes(Path::new(""), spec).is_ok())?;
        match KindId::of::<K>() {
            kind if kind.is::<Tensor>() => ImageSpec::tensor(&spec.shape(), spec.dtype()).ok(),
            _ => Some(spec.without_tensor_shape()),
        }
    }

    fn preview(&self, index: u64) -> Option<crate::Metadata> {
        self.fields(index).map(|frame| frame.metadata)
    }

    fn next(&mut self, _: &SourceContext) -> Result<Option<Frame<K>>> {
        if self.position >= self.frame_count() {
            return self.gap_error().map_or(Ok(None), Err);
        }
        self.position += 1;
        let frame = self.recording.read(self.position - 1);
        let frame = self.watch.check().and(frame)?;
        Ok(Some(frame.carrying((self.as_kind)(frame.data().clone())?)))
    }

    fn seek(&mut self, index: u64) -> Result<()> {
        self.position = index;
        Ok(())
    }
}
