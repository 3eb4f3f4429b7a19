//! PNG and JPEG, through the `image` crate.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageDecoder, ImageEncoder, ImageFormat, ImageReader};

use super::recording::{Recording, frame_bytes};
use crate::array::DType;
use crate::frame::{Frame, Image, ImageSpec};
use crate::{Error, Result};

const START_OF_SCAN: [u8; 2] = [0xff, 0xda];
const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];

struct Picture {
    path: PathBuf,
    spec: ImageSpec,
}

fn damaged(path: &Path) -> impl Fn(image::ImageError) -> Error {
    move |cause| {
        Error::file(path, format!("the picture cannot be decoded ({cause}); restore it or save it again"))
    }
}

fn reader(path: &Path) -> Result<ImageReader<BufReader<File>>> {
    ImageReader::open(path).and_then(ImageReader::with_guessed_format).map_err(Error::reading(path))
}

fn decoder(
    reader: ImageReader<BufReader<File>>,
    path: &Path,
) -> Result<(impl ImageDecoder + use<>, ImageSpec)> {
    let decoder = reader.into_decoder().map_err(damaged(path))?;
    let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
    let dtype = match color.bytes_per_pixel() / color.channel_count() {
        1 => DType::U8,
        2 => DType::U16,
        _ => DType::F32,
    };
    let spec =
        ImageSpec::new(width as usize, height as usize, dtype).with_channels(color.channel_count().into());
    frame_bytes(path, &spec)?;
    Ok((decoder, spec))
}

/// The JPEG decoder fills in for missing data without a word. A whole file has its end marker
/// after its last scan; neither marker can occur inside a scan's data.
fn check_jpeg_is_whole(path: &Path) -> Result<()> {
    let bytes = std::fs::read(path).map_err(Error::reading(path))?;
    let last = |marker: [u8; 2]| bytes.array_windows().rposition(|pair| *pair == marker);
    if last(END_OF_IMAGE) < last(START_OF_SCAN) {
        return Err(Error::file(path, "the picture is truncated; restore it or save it again"));
    }
    Ok(())
}

pub(super) fn open(path: &Path) -> Result<Box<dyn Recording>> {
    let reader = reader(path)?;
    let format = reader.format();
    let spec = decoder(reader, path)?.1;
    if format == Some(ImageFormat::Jpeg) {
        check_jpeg_is_whole(path)?;
    }
    Ok(Box::new(Picture { path: path.into(), spec }))
}

impl Recording for Picture {
    fn frames(&self) -> u64 {
        1
    }

    fn spec(&self) -> ImageSpec {
        self.spec
    }

    fn read(&mut self, _: u64) -> Result<Frame<Image>> {
        let (decoder, spec) = decoder(reader(&self.path)?, &self.path)?;
        Image::filled(spec, |bytes| decoder.read_image(bytes).map_err(damaged(&self.path))).map(Frame::new)
    }
}

/// How PNG stores an image like this, if it can.
pub(super) fn png_color(spec: &ImageSpec) -> Option<ExtendedColorType> {
    use ExtendedColorType::{L8, L16, La8, La16, Rgb8, Rgb16, Rgba8, Rgba16};
    let colors = match spec.dtype() {
        _ if spec.depth().is_some_and(|depth| depth > 1) => return None,
        DType::U8 => [L8, La8, Rgb8, Rgba8],
        DType::U16 => [L16, La16, Rgb16, Rgba16],
        _ => return None,
    };
    colors.get(spec.channels() - 1).copied()
}

pub(super) fn encode_png(path: &Path, image: &Image) -> Result<Vec<u8>> {
    let (spec, mut encoded) = (image.spec(), Vec::new());
    let refused =
        |cause: String| Error::file(path, format!("PNG cannot hold {spec}{cause}; write .npy or .mha"));
    let color = png_color(spec).ok_or_else(|| refused(String::new()))?;
    let (width, height) = u32::try_from(spec.width())
        .ok()
        .zip(u32::try_from(spec.height()).ok())
        .ok_or_else(|| refused(String::new()))?;
    PngEncoder::new(&mut encoded)
        .write_image(&image.array().read_bytes()?, width, height, color)
        .map_err(|cause| refused(format!(" ({cause})")))?;
    Ok(encoded)
}
