//! The sink that writes files.

use std::path::{Path, PathBuf};

use super::pattern::Pattern;
use super::{format, metaimage, picture};
use crate::array::files::header as npy_header;
use crate::frame::{AnyImage, Frame, Image, ImageSpec, Stamp};
use crate::graph::{Context, Plan, Process, SinkPorts};
use crate::staged_file::{StagedFile, destination_after};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Png,
    Npy,
    MetaImage,
}

/// Writes frames as PNG, `.npy` or MetaImage, as the name's extension says.
///
/// A name with `#` gives one file for each frame, from 0; `###` pads the number. Any other name
/// gives one file with the frames stacked on a new first axis.
///
/// A file appears whole or not at all. After a stop or an error it holds the frames that came
/// before, but a failed run puts them in `NAME.partial.EXT` if `NAME.EXT` already exists.
///
/// ```
/// let pictures = cineflow::FileWriter::create("frames/out_###.png")?;
/// # Ok::<(), cineflow::Error>(())
/// ```
pub struct FileWriter {
    path: PathBuf,
    format: Format,
    pattern: Option<Pattern>,
    written: u64,
    stack: Option<Stack>,
}

/// A file in the making.
struct Stack {
    file: StagedFile,
    spec: ImageSpec,
    frames: usize,
    /// For MetaImage, whose header lists them.
    stamps: Vec<Stamp>,
}

impl FileWriter {
    /// Checks the name. Nothing is written until a frame comes; then folders are made as needed.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let format = match format::extension(path).as_str() {
            "png" => Format::Png,
            "npy" => Format::Npy,
            "mhd" | "mha" => metaimage::check_name(path).map(|()| Format::MetaImage)?,
            _ => {
                return Err(Error::file(
                    path,
                    "this kind of file cannot be written; end the name with .npy, .png, .mha or .mhd",
                ));
            }
        };
        Ok(Self { path: path.into(), format, pattern: Pattern::of(path), written: 0, stack: None })
    }

    /// Fails if one of `inputs` could be overwritten.
    #[cfg(feature = "cli")]
    pub(crate) fn check_spares(&self, inputs: &[PathBuf]) -> Result<()> {
        use crate::staged_file::folder_of;

        let folder = folder_of(&self.path).canonicalize().ok();
        let has_its_name = |input: &&PathBuf| match &self.pattern {
            Some(pattern) => pattern.digits(input).is_some(),
            None => {
                input.file_name().zip(self.path.file_name()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
            }
        };
        match inputs.iter().filter(has_its_name).find(|input| folder_of(input).canonicalize().ok() == folder)
        {
            Some(input) => Err(Error::file(
                input,
                "the output would overwrite this input; choose another name or folder",
            )),
            None => Ok(()),
        }
    }

    fn start(&self, path: &Path, image: &Image) -> Result<Stack> {
        let mut file = match self.format {
            Format::Png => picture::stage_png(path, image)?,
            Format::Npy | Format::MetaImage => StagedFile::create(path)?,
        };
        if self.format == Format::Npy {
            file.append(&npy_header::write(&image.spec().shape(), image.spec().dtype()))?;
        }
        Ok(Stack { file, spec: *image.spec(), frames: 0, stamps: Vec::new() })
    }

    fn add(&self, stack: &mut Stack, frame: &Frame<AnyImage>) -> Result<()> {
        if self.format != Format::Png {
            stack.file.append(&frame.array().read_bytes()?)?;
        }
        stack.frames += 1;
        stack.stamps.extend((self.format == Format::MetaImage).then_some(frame.stamp()));
        Ok(())
    }

    fn complete(&self, mut stack: Stack, path: &Path) -> Result<()> {
        match self.format {
            Format::MetaImage => return metaimage::complete(stack.file, path, &stack.spec, &stack.stamps),
            Format::Npy if self.pattern.is_none() => {
                stack.file.rewrite_start(&npy_header::write(
                    &[vec![stack.frames], stack.spec.shape()].concat(),
                    stack.spec.dtype(),
                ))?;
            }
            Format::Npy | Format::Png => {}
        }
        stack.file.commit_as(path)
    }
}

impl Process for FileWriter {
    type Ports = SinkPorts<AnyImage>;

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        let needed = match (self.format, &self.stack) {
            (Format::Png, _) if picture::png_color(&spec).is_none() => {
                "2D frames of u8 or u16 for PNG (add `window-level`, `colormap` or `vector-color`, or write .npy)".into()
            }
            (Format::MetaImage, _) if spec.dtype() == crate::DType::F16 => {
                "a type that MetaImage has (add `cast:to=f32`)".into()
            }
            (_, Some(stack)) if (stack.spec.shape(), stack.spec.dtype()) != (spec.shape(), spec.dtype()) => {
                format!(
                    "{} like the frames before (put `#` in the name to write one file for each)",
                    stack.spec
                )
            }
            _ => return Ok(()),
        };
        Err(plan.mismatch(ports.input, needed))
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        if context.is_repeat() {
            return Ok(());
        }
        let frame = context.input(ports.input)?;
        if self.format == Format::Png && self.stack.is_some() {
            self.stack = None;
            return Err(Error::file(
                &self.path,
                "a PNG holds one frame, but there are more; put `#` in the name for the frame number",
            ));
        }
        let path = self.pattern.as_ref().map_or(self.path.clone(), |pattern| pattern.path(self.written));
        // Taken out, so that a write that fails halfway discards the file.
        let mut stack = self.stack.take().map_or_else(|| self.start(&path, &frame), Ok)?;
        self.add(&mut stack, &frame)?;
        self.written += 1;
        if self.pattern.is_some() {
            return self.complete(stack, &path);
        }
        self.stack = Some(stack);
        Ok(())
    }

    fn finish(&mut self, has_failed: bool) -> Result<()> {
        let Some(stack) = self.stack.take() else { return Ok(()) };
        self.complete(stack, &destination_after(&self.path, has_failed))
    }
}
