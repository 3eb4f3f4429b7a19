//! The sink that writes files.

mod contents;
mod draft;
mod gif;
mod pixels;
mod target;

use std::path::{Path, PathBuf};

use uuid::Uuid;

pub(super) use self::contents::Contents;
use self::draft::Draft;
use self::target::{Target, data_file};
use super::channel_data::place_of_description;
use super::format::extension;
use super::inputs::check_spares;
use super::pattern::Pattern;
use super::privacy::Privacy;
use crate::frame::{AnyImage, Form, Image, Metadata};
use crate::graph::{Context, Plan, Process, SinkPorts};
use crate::staged_file::destination_after;
use crate::{Error, Result};

/// Writes frames in the format that the name's extension says; `docs/formats.md` lists them.
///
/// A name with `#` gives one file for each frame, from 0; `###` pads the number. Any other name
/// gives one file with all the frames.
///
/// A file appears whole or not at all. After a stop or an error it holds the frames that came
/// before, but a failed run puts them in `NAME.partial.EXT` if `NAME.EXT` already exists. A file
/// that a [`FileStreamer`](crate::FileStreamer) has open is never replaced.
///
/// ```
/// let pictures = cineflow::FileWriter::create("frames/out_###.png")?;
/// let sequence = cineflow::FileWriter::create("sweep.igs.nrrd")?.compressed();
/// # Ok::<(), cineflow::Error>(())
/// ```
pub struct FileWriter {
    path: PathBuf,
    target: Target,
    pattern: Option<Pattern>,
    is_compressed: bool,
    privacy: Privacy,
    run: Uuid,
    files_written: u64,
    draft: Option<Draft>,
}

impl FileWriter {
    /// Checks the name. Nothing is written until a frame comes; then folders are made as needed.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let this = Self {
            path: path.into(),
            target: Target::of(path)?,
            pattern: Pattern::of(path),
            is_compressed: extension(path) == "nii.gz",
            privacy: Privacy::default(),
            run: Uuid::new_v4(),
            files_written: 0,
            draft: None,
        };
        this.check_spares_inputs().map(|()| this)
    }

    /// Compresses MetaImage and NRRD, without loss. NIfTI is compressed if its name ends with `.gz`.
    #[must_use]
    pub fn compressed(self) -> Self {
        Self { is_compressed: self.is_compressed || self.target != Target::Nifti, ..self }
    }

    /// Writes all metadata. Otherwise only numbers and tools' states are, under names that do not
    /// speak of a person or a study.
    #[must_use]
    pub fn keep_patient_fields(mut self) -> Self {
        self.privacy.keeps_patient_fields = true;
        self
    }

    /// Whether `file` is one of those that are written beside the named one, or in its place.
    #[cfg(feature = "cli")]
    pub(crate) fn also_writes(&self, file: &Path, is_channel_data: bool) -> bool {
        let whole = |path: &Path| std::path::absolute(path).ok();
        let description =
            (is_channel_data && self.target == Target::Npy).then(|| self.path.with_extension("json"));
        let mut names = data_file(&self.path, self.is_compressed)
            .into_iter()
            .chain(description)
            .chain([self.path.clone()]);
        names.any(|name| match Pattern::of(&name) {
            Some(pattern) => {
                pattern.digits(file).is_some()
                    && whole(&name.with_file_name("_")) == whole(&file.with_file_name("_"))
            }
            None => whole(&name) == whole(file),
        })
    }

    fn check_spares_inputs(&self) -> Result<()> {
        check_spares(&self.path)?;
        data_file(&self.path, self.is_compressed).map_or(Ok(()), |data| check_spares(&data))
    }

    fn start(&self, path: &Path, first: &Image, metadata: &Metadata) -> Result<Draft> {
        let second_extension = extension(&path.with_extension(""));
        let contents = Contents {
            spec: *first.spec(),
            metadata: metadata.clone(),
            frames: 0,
            stamps: Vec::new(),
            number: self.files_written,
            run: self.run,
            is_sequence: ["igs", "seq"].contains(&second_extension.as_str()),
            frame_fields: String::new(),
        };
        Draft::start(path, self.target, self.is_compressed, first, contents)
    }
}

impl Process for FileWriter {
    type Ports = SinkPorts<AnyImage>;

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        if self.files_written == 0 && self.draft.is_none() {
            self.check_spares_inputs()?;
            if self.target == Target::Npy && plan.form(ports.input)? == Form::Channels {
                place_of_description(&self.path)?;
            }
        }
        let spec = plan.spec(ports.input)?;
        let before = self.draft.as_ref().map(|draft| draft.contents.spec);
        let changed =
            before.filter(|before| (before.shape(), before.dtype()) != (spec.shape(), spec.dtype()));
        let unchanged = changed.map(|before| {
            format!("{before} like the frames before (put `#` in the name to write one file for each)")
        });
        if before.is_some_and(|before| changed.is_none() && before.spacing() != spec.spacing())
            && self.target != Target::Npy
        {
            crate::notice(format_args!(
                "the spacing has changed, but `{}` holds only the first",
                self.path.display()
            ));
        }
        self.target.need(&spec).or(unchanged).map_or(Ok(()), |needed| Err(plan.mismatch(ports.input, needed)))
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        if context.is_repeat() {
            return Ok(());
        }
        let frame = context.input(ports.input)?;
        if self.target == Target::Png && self.draft.take().is_some() {
            return Err(Error::file(
                &self.path,
                "a PNG holds one frame, but there are more; put `#` in the name for the frame number",
            ));
        }
        let path =
            self.pattern.as_ref().map_or(self.path.clone(), |pattern| pattern.path(self.files_written));
        self.draft.iter().try_for_each(|draft| draft.check_room(&path))?;
        let metadata = self.privacy.filter(frame.metadata());
        // Taken out, so that a write that fails halfway discards the file.
        let mut draft = self.draft.take().map_or_else(|| self.start(&path, &frame, &metadata), Ok)?;
        draft.add(&frame, frame.stamp(), &metadata, &path)?;
        if self.pattern.is_some() {
            self.files_written += 1;
            return draft.complete(&path, false);
        }
        self.draft = Some(draft);
        Ok(())
    }

    fn finish(&mut self, has_failed: bool) -> Result<()> {
        self.draft
            .take()
            .map_or(Ok(()), |draft| draft.complete(&destination_after(&self.path, has_failed), true))
    }
}
