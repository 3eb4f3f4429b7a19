//! The sink that writes a format of the user's own.

use std::fmt;
use std::path::Path;

use super::OutputFile;
use super::privacy::{Privacy, privacy_builders};
use crate::frame::{Frame, Kind};
use crate::graph::{Context, Description, Plan, Process, SinkPorts};
use crate::output::{Numbered, Pattern, StagedFile, Transaction};
use crate::{Error, Result};

/// Turns frames into the bytes of one file: a header, each frame's bytes, and a trailer.
///
/// It touches no file itself. Its frames have only the metadata that the user lets out.
#[allow(unused_variables, reason = "the names document the default methods")]
pub trait Encoder: Send + 'static {
    /// The kind of data that the format holds.
    type Kind: Kind;

    /// Adds one frame's bytes to `bytes`. After an error, the file keeps the frames before this one.
    fn encode(&mut self, frame: &Frame<Self::Kind>, bytes: &mut Vec<u8>) -> Result<()>;

    /// The bytes before so many frames. It is asked after every frame, and must keep its length.
    fn header(&self, frames: u64) -> Vec<u8> {
        Vec::new()
    }

    /// The bytes after so many frames.
    fn trailer(&self, frames: u64) -> Vec<u8> {
        Vec::new()
    }
}

/// Writes frames through an [`Encoder`], by the rules of [`FileWriter`](super::FileWriter): a name with `#` gives
/// one file for each frame, and an output appears whole or not at all.
pub struct EncodedWriter<E> {
    make: Box<dyn Fn() -> E + Send>,
    files: Files<E>,
    privacy: Privacy,
}

enum Files<E> {
    One(Stream<E>),
    Numbered { output: Transaction, pattern: Pattern, written: Option<Numbered> },
}

/// One file with all the frames.
struct Stream<E> {
    file: OutputFile,
    encoder: E,
    frames: u64,
    header_bytes: usize,
    /// Holds one frame's bytes, and keeps its memory for the next.
    bytes: Vec<u8>,
}

impl<E: Encoder> EncodedWriter<E> {
    /// Checks the name. `make` gives a new encoder for each file.
    pub fn create(path: impl AsRef<Path>, make: impl Fn() -> E + Send + 'static) -> Result<Self> {
        let (path, file) = (path.as_ref(), OutputFile::create(&path)?);
        let files = match Pattern::of(path) {
            Some(pattern) => Files::Numbered {
                output: Transaction::new(path, Some(pattern.clone()), &[]),
                pattern,
                written: None,
            },
            None => {
                Files::One(Stream { file, encoder: make(), frames: 0, header_bytes: 0, bytes: Vec::new() })
            }
        };
        Ok(Self { make: Box::new(make), files, privacy: Privacy::default() })
    }

    privacy_builders!();
}

impl<E> Files<E> {
    fn path(&self) -> &Path {
        match self {
            Self::One(stream) => stream.file.path(),
            Self::Numbered { output, .. } => &output.path,
        }
    }
}

impl<E: Encoder> Stream<E> {
    fn add(&mut self, context: &Context, frame: &Frame<E::Kind>) -> Result<()> {
        self.bytes.clear();
        self.encoder.encode(frame, &mut self.bytes)?;
        let header = self.encoder.header(self.frames + 1);
        if self.frames == 0 {
            self.header_bytes = header.len();
            self.bytes.splice(..0, header.iter().copied());
        } else if header.len() != self.header_bytes {
            return Err(Error::contract(format!(
                "the header was {} bytes long and is now {}; pad its numbers to a fixed width",
                self.header_bytes,
                header.len()
            )));
        }
        self.file.append(context, &self.bytes)?;
        self.frames += 1;
        self.file.update_header(header)
    }
}

impl<E: Encoder> Process for EncodedWriter<E> {
    type Ports = SinkPorts<E::Kind>;

    fn describe(&self) -> Description<Self> {
        Description::new("file-writer", "").writes(vec![self.files.path().into()])
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        match &self.files {
            Files::Numbered { pattern, written: None, .. } => {
                Numbered::check(pattern, plan.frames(ports.input))
            }
            _ => Ok(()),
        }
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        if context.is_repeat() {
            return Ok(());
        }
        self.privacy.screen(context, self.files.path().display());
        let frame = context.input(ports.input)?;
        let (output, pattern, written) = match &mut self.files {
            Files::One(stream) => return stream.add(context, &frame),
            Files::Numbered { output, pattern, written } => (output, pattern, written),
        };
        let (mut encoder, mut bytes) = ((self.make)(), Vec::new());
        encoder.encode(&frame, &mut bytes)?;
        output.course = context.course.clone();
        let numbered = written.take().map_or_else(|| Numbered::start(output, pattern), Ok)?;
        let numbered = written.insert(numbered);
        let path = numbered.next_path();
        StagedFile::with(&path, &[&encoder.header(1), &bytes, &encoder.trailer(1)])?.commit()?;
        numbered.add(vec![path]);
        Ok(())
    }

    fn finish(&mut self, has_failed: bool) -> Result<()> {
        match &mut self.files {
            Files::One(Stream { file, frames: 0, .. }) => file.finish(&[], has_failed),
            Files::One(Stream { file, encoder, frames, .. }) => {
                file.finish(&encoder.trailer(*frames), has_failed)
            }
            Files::Numbered { output, written, .. } => {
                match written.take().filter(|files| files.frames > 0) {
                    Some(files) => files.end(output, has_failed, |_| Vec::new()),
                    None => output.end_empty(has_failed),
                }
            }
        }
    }
}

impl<E> fmt::Debug for EncodedWriter<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EncodedWriter").field("path", &self.files.path()).finish_non_exhaustive()
    }
}
