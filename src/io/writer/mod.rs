//! The sink that writes files.

mod contents;
mod draft;
mod format;
mod gif;
mod packer;
mod places;
mod spool;
mod stack;
mod target;

use std::fmt;
use std::path::Path;

use uuid::Uuid;

pub(super) use self::contents::Contents;
use self::draft::Draft;
use self::format::Format;
use self::target::Target;
use super::companions::{endings_beside, owned_by};
use super::privacy::{Privacy, privacy_builders};
use super::signs::extension;
use crate::Result;
use crate::frame::{AnyImage, Frame, Metadata};
use crate::graph::{Context, Description, Plan, Process, SinkPorts};
use crate::output::{Claim, Numbered, Pattern, Transaction, check_spares};

/// Writes frames in the format that the name's extension says; `docs/formats.md` lists them.
///
/// A name with `#` gives one file for each frame, from 0; `###` pads the number. Any other name
/// gives one file with all the frames.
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

    fn contents(&self, first: &Frame<AnyImage>, metadata: &Metadata) -> Contents {
        let second_extension = extension(&self.output.path.with_extension(""));
        Contents {
            spec: *first.spec(),
            metadata: metadata.clone(),
            frames: 0,
            stamps: Vec::new(),
            number: self.numbered.as_ref().map_or(0, |numbered| numbered.frames),
            run: self.run,
            is_sequence: ["igs", "seq"].contains(&second_extension.as_str()),
            frame_fields: String::new(),
        }
    }

    fn add_to_draft(&mut self, frame: &Frame<AnyImage>, metadata: &Metadata) -> Result<()> {
        let path = &self.output.path;
        let draft = match self.draft.take() {
            Some(draft) => draft,
            None => {
                Draft::start(path, self.format, frame, self.contents(frame, metadata), self.output.syncs())?
            }
        };
        self.draft.insert(draft).add(frame, frame.stamp(), metadata, path)
    }

    fn add_numbered(
        &mut self,
        pattern: &Pattern,
        frame: &Frame<AnyImage>,
        metadata: &Metadata,
    ) -> Result<()> {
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
            contents.count(format.target, frame.stamp(), metadata);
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
        let spec = plan.spec(ports.input)?;
        let before = self.draft.as_ref().map(|draft| draft.contents.spec);
        let changed =
            before.filter(|before| (before.shape(), before.dtype()) != (spec.shape(), spec.dtype()));
        let unchanged = changed.map(|before| {
            format!("{before} like the frames before (put `#` in the name to write one file for each)")
        });
        if let Some(needed) = self.format.target.need(&spec).or(unchanged) {
            return Err(plan.mismatch(ports.input, needed));
        }
        if before.is_some_and(|before| before.spacing() != spec.spacing())
            && self.format.target != Target::Npy
        {
            crate::notice(format_args!(
                "the spacing has changed, but `{}` holds only the first",
                self.output.path.display()
            ));
        }
        if self.draft.is_none() && self.numbered.is_none() {
            self.check_start(&spec, spec.quantity(), plan.frames(ports.input))?;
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
