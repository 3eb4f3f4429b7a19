//! One file that a sink writes, as a transaction.

use std::fmt;
use std::path::Path;

use crate::graph::Context;
use crate::output::{Keeper, Replacement, Transaction, Unfinished, check_spares};
use crate::{Error, Result};

/// A file that grows while a graph runs, and gets its name only if the run ends well.
///
/// Until then it is `NAME.unfinished.EXT`. After an error it is `NAME.partial.EXT`, and an older file stays as
/// it was. The sink that holds it must also name it in [`Description::writes`](crate::Description::writes), so
/// that the graph refuses to start if the file is an input or another output.
///
/// ```
/// use cineflow::io::OutputFile;
/// use cineflow::{Context, Description, Process, Result, SinkPorts};
///
/// struct Lines(OutputFile);
///
/// impl Process for Lines {
///     type Ports = SinkPorts<String>;
///
///     fn describe(&self) -> Description<Self> {
///         Description::default().writes(vec![self.0.path().into()])
///     }
///
///     fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
///         let line = context.input(ports.input)?.into_data() + "\n";
///         self.0.append(context, line.as_bytes())
///     }
///
///     fn finish(&mut self, has_failed: bool) -> Result<()> {
///         self.0.finish(&[], has_failed)
///     }
/// }
/// ```
pub struct OutputFile {
    transaction: Transaction,
    draft: Option<(Keeper, Unfinished)>,
    /// The bytes that take the place of the file's first ones.
    header: Vec<u8>,
}

impl OutputFile {
    /// Checks the name. Nothing is written until the first bytes come; then folders are made as needed.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        check_spares(path)?;
        Ok(Self { transaction: Transaction::new(path, None, &[]), draft: None, header: Vec::new() })
    }

    /// The name that the file gets in the end.
    pub fn path(&self) -> &Path {
        &self.transaction.path
    }

    /// Appends one frame's bytes: all of them, or after an error none.
    ///
    /// It skips a frame that comes again because a parameter changed while the run was paused.
    pub fn append(&mut self, context: &Context, bytes: &[u8]) -> Result<()> {
        if context.is_repeat() {
            return Ok(());
        }
        let output = &mut self.transaction;
        output.course = context.course.clone();
        let draft = match self.draft.take() {
            Some(draft) => draft,
            None => {
                (Keeper::start(&output.path, output.syncs())?, Unfinished::create(&output.path, None, &[])?)
            }
        };
        self.draft.insert(draft).1.append(&[bytes], 0)?;
        self.keep();
        Ok(())
    }

    /// Replaces the file's first bytes, as a header that counts the frames needs.
    ///
    /// The unfinished file gets them within a second, and never before the frames that they count.
    pub fn update_header(&mut self, header: Vec<u8>) -> Result<()> {
        let length = self.draft.as_ref().map_or(0, |(_, file)| file.len());
        if header.len() as u64 > length {
            return Err(Error::contract(format!(
                "a header of {} bytes cannot replace the first of {length}; append the header first",
                header.len()
            )));
        }
        self.header = header;
        self.keep();
        Ok(())
    }

    /// Appends the `trailer`, which may be empty, and puts the file in its place. Call it from
    /// [`Process::finish`](crate::Process::finish).
    pub fn finish(&mut self, trailer: &[u8], has_failed: bool) -> Result<()> {
        let Some((mut keeper, mut file)) =
            self.draft.take().filter(|(_, file)| !has_failed || file.len() > 0)
        else {
            return self.transaction.end_empty(has_failed);
        };
        keeper.stop();
        let closed = file.write_at(0, &self.header).and_then(|()| file.append(&[trailer], 0));
        let unfinished = file.path().to_path_buf();
        let ended = self.transaction.end(has_failed || closed.is_err(), &unfinished, |place| {
            file.trim()?;
            Replacement::of(file.path(), place, keeper.syncs).carry_out()
        });
        closed.and(ended)
    }

    /// Has the keeper's thread bring the file to the disk.
    fn keep(&self) {
        if let Some((keeper, file)) = &self.draft {
            keeper
                .note(&[file.path()], (!self.header.is_empty()).then(|| (file.path(), self.header.clone())));
        }
    }
}

impl fmt::Debug for OutputFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OutputFile").field("path", &self.path()).finish_non_exhaustive()
    }
}
