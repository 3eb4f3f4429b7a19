//! The sink that writes files.

mod contents;
mod draft;
mod format;
mod gif;
mod look;
mod packer;
mod places;
mod spool;
mod stack;
mod stretch;
mod target;

use std::fmt;
use std::path::Path;

use uuid::Uuid;

pub(super) use self::contents::Contents;
use self::draft::Draft;
use self::format::Format;
use self::look::Look;
use self::target::Target;
pub(crate) use self::target::holds_only_pictures;
use super::companions::{endings_beside, owned_by};
use super::privacy::{Privacy, privacy_builders};
use super::signs::extension;
use crate::Result;
use crate::frame::{AnyImage, Frame, Image, ImageSpec, Metadata};
use crate::graph::{Context, Description, Plan, Process, SinkPorts};
use crate::output::{Claim, Numbered, Pattern, Transaction, check_spares};

/// Writes frames in the format that the name's extension says; `docs/formats.md` lists them.
///
/// A name with `#` gives one file for each frame, from 0; `###` pads the number. Any other name
/// gives one file with all the frames.
///
/// DICOM, MP4, GIF and PNG hold frames as the window shows them: upright, and all but PNG in 8 bits. GIF and
/// PNG are stretched until their pixels are square.
///
/// The output gets its name when the run ends well. Until then it is `NAME.unfinished.*`, which opens even
/// if the process is killed. After an error the frames so far are in `NAME.partial.EXT`, and an older file
/// stays as it was. A file that the run reads is never replaced.
///
/// ```
/// let pictures = cineflow::FileWriter::create("frames/out_###.png")?;
/// let sequence = cineflow::FileWriter::create("sweep.igs.nrrd")?.compressed();
/// # Ok::<(), cineflow::Error>(())
/// ```
pub struct FileWriter {
    output: Transaction,
    format: Format,
    look: Look,
    privacy: Privacy,
    run: Uuid,
    /// Keeps other outputs off the `.json` beside the file, once the frames are known to be channel data.
    description: Option<Claim>,
    draft: Option<Draft>,
    numbered: Option<Numbered>,
}

impl FileWriter {
    /// Checks the name. Nothing is written until a frame comes; then folders are made as needed.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let this = Self {
            format: Format { target: Target::of(path)?, is_compressed: extension(path) == "nii.gz" },
            output: Transaction::new(path, Pattern::of(path), endings_beside(path)),
            look: Look::default(),
            privacy: Privacy::default(),
            run: Uuid::new_v4(),
            description: None,
            draft: None,
            numbered: None,
        };
        this.names().iter().try_for_each(|name| check_spares(name)).map(|()| this)
    }

    /// Compresses MetaImage and NRRD, without loss. NIfTI is compressed if its name ends with `.gz`.
    #[must_use]
    pub fn compressed(mut self) -> Self {
        self.format.is_compressed |= self.format.target != Target::Nifti;
        self
    }

    privacy_builders!();

    fn contents(&self, first: &Frame<Image>, metadata: &Metadata) -> Contents {
        let second_extension = extension(&self.output.path.with_extension(""));
        Contents {
            spec: *first.spec(),
            metadata: metadata.clone(),
            shared_scales: *first.spec().geometry(),
            frames: 0,
            stamps: Vec::new(),
            number: self.numbered.as_ref().map_or(0, |numbered| numbered.frames),
            run: self.run,
            is_sequence: ["igs", "seq"].contains(&second_extension.as_str()),
            frame_fields: String::new(),
            changes: Default::default(),
        }
    }

    fn as_written(&self, frame: &Frame<AnyImage>) -> Result<Image> {
        let (is_dicom, is_inverted) = (self.format.target.is_dicom(), frame.metadata().is_inverted());
        // A DICOM file states the polarity of its first frame, and the others have none.
        let of_first = self.draft.as_ref().map_or(is_inverted, |draft| draft.contents.metadata.is_inverted());
        self.look.apply(frame, is_inverted != (is_dicom && of_first))
    }

    /// People measure in DICOM files, so they should know when the values are no longer the recorded ones.
    fn tell_of_lost_values(&self, stored: &ImageSpec) {
        if self.format.target.is_dicom() && self.look.squeezes(stored) {
            crate::notice(format_args!(
                "DICOM ultrasound has 8 bits, so `{}` gets the window's shades in place of the {} values; .nrrd keeps those",
                self.output.shown().display(),
                stored.dtype()
            ));
        }
    }

    fn add_to_draft(&mut self, frame: &Frame<Image>, metadata: &Metadata) -> Result<()> {
        let path = &self.output.path;
        let draft = match self.draft.take() {
            Some(draft) => draft,
            None => {
                Draft::start(path, self.format, frame, self.contents(frame, metadata), self.output.syncs())?
            }
        };
        self.draft.insert(draft).add(frame, frame.stamp(), metadata, path)
    }

    fn add_numbered(&mut self, pattern: &Pattern, frame: &Frame<Image>, metadata: &Metadata) -> Result<()> {
        let (mut contents, format) = (self.contents(frame, metadata), self.format);
        let numbered = match self.numbered.take() {
            Some(numbered) => numbered,
            None => Numbered::start(&self.output, pattern)?,
        };
        let numbered = self.numbered.insert(numbered);
        let path = numbered.next_path();
        let files = if matches!(format.target, Target::Mp4 | Target::Gif) {
            let mut draft = Draft::start(&path, format, frame, contents, false)?;
            draft.add(frame, frame.stamp(), metadata, &path)?;
            draft.close()?;
            draft.complete(&path, Vec::new()).map(|()| vec![path])?
        } else {
            contents.count(format.target, frame.spec(), frame.stamp(), metadata);
            format.write_still(&path, &contents, frame)?
        };
        numbered.add(files);
        Ok(())
    }

    fn end_draft(&self, mut draft: Draft, has_failed: bool) -> Result<()> {
        let closed = draft.close();
        // The first of several frames is not what anyone asked for.
        if draft.is_empty() || (has_failed && self.format.target == Target::Png) {
            return closed;
        }
        let ended = self.output.end(has_failed || closed.is_err(), &draft.path(), |place| {
            let outdated = self.check_place(place, &draft.contents.spec)?;
            draft.complete(place, outdated)
        });
        closed.and(ended)
    }
}

impl fmt::Debug for FileWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileWriter").field("path", &self.output.path).finish_non_exhaustive()
    }
}

impl Process for FileWriter {
    type Ports = SinkPorts<AnyImage>;

    fn describe(&self) -> Description<Self> {
        Description::default().writes(self.names())
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let look = Look::plan(plan, ports.input, self.format.target)?;
        self.look = if self.draft.is_some() { look.sized_like(&self.look) } else { look };
        let spec = self.look.spec(&plan.spec(ports.input)?);
        let before = self.draft.as_ref().map(|draft| draft.contents.spec);
        let changed =
            before.filter(|before| (before.shape(), before.dtype()) != (spec.shape(), spec.dtype()));
        let unchanged = changed.map(|before| {
            let other_mend = if before.is_tensor() { "write .csv" } else { "make them alike with `rgb` or `resize`" };
            format!("{before} like the frames before ({other_mend}, or put `#` in the name to write one file for each)")
        });
        if let Some(needed) = self.format.target.need(&spec).or(unchanged) {
            return Err(plan.mismatch(ports.input, needed));
        }
        if self.draft.is_none() && self.numbered.is_none() {
            self.check_start(&spec, plan.frames(ports.input))?;
        }
        Ok(())
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        if context.is_repeat() {
            return Ok(());
        }
        self.output.course = context.course.clone();
        let frame = context.input(ports.input)?;
        let holds_fields = matches!(self.format.target, Target::MetaImage | Target::Nrrd);
        let metadata = self.privacy.for_output(frame.metadata(), self.output.shown().display(), holds_fields);
        if self.draft.is_none() && self.numbered.is_none() {
            self.tell_of_lost_values(frame.spec());
        }
        let frame = frame.carrying(self.as_written(&frame)?);
        match self.output.pattern.clone() {
            Some(pattern) => self.add_numbered(&pattern, &frame, &metadata),
            None => self.add_to_draft(&frame, &metadata),
        }
    }

    fn finish(&mut self, has_failed: bool) -> Result<()> {
        let outcome = match (self.draft.take(), self.numbered.take().filter(|numbered| numbered.frames > 0)) {
            (Some(draft), _) => self.end_draft(draft, has_failed),
            (_, Some(numbered)) => numbered.end(&self.output, has_failed, owned_by),
            (None, None) => self.output.end_empty(has_failed),
        };
        self.description = None;
        outcome
    }
}
