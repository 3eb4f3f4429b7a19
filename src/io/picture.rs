//! PNG and JPEG, through the `image` crate.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageDecoder, ImageEncoder, ImageFormat, ImageReader};

use super::pixel_shape::pixel_sides;
use super::recording::{Recording, frame_bytes};
use crate::array::DType;
use crate::frame::{Frame, Geometry, Image, ImageSpec, Metadata};
use crate::{Error, Result};

const START_OF_SCAN: [u8; 2] = [0xff, 0xda];
const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
const PNG_SIGNATURE_BYTES: i64 = 8;
/// Where the chunk after the signature and the header starts.
const PNG_HEADER_END: usize = 33;
/// The chunk with the pixels in a unit of length along x and y. Of that, only their shape is used.
const DENSITY_CHUNK: &[u8; 4] = b"pHYs";

struct Picture {
    path: PathBuf,
    spec: ImageSpec,
    metadata: Metadata,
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

/// A pixel's height over its width, if a chunk before the pixels states it.
fn png_pixel_aspect(path: &Path) -> Option<f64> {
    let (mut file, mut words) = (BufReader::new(File::open(path).ok()?), [[0; 4]; 2]);
    let mut skipped = PNG_SIGNATURE_BYTES;
    // A chunk is its length, its name, its data and a checksum.
    while words[1] != *DENSITY_CHUNK {
        file.seek_relative(skipped).and_then(|()| file.read_exact(words.as_flattened_mut())).ok()?;
        if words[1] == *b"IDAT" {
            return None;
        }
        skipped = i64::from(u32::from_be_bytes(words[0])) + 4;
    }
    file.read_exact(words.as_flattened_mut()).ok()?;
    let [across, down] = words.map(|word| f64::from(u32::from_be_bytes(word)));
    (across != down).then_some(across / down)
}

fn density_chunk([width, height]: [u32; 2]) -> Vec<u8> {
    // The last byte says that the unit is unknown.
    let body = [&DENSITY_CHUNK[..], &height.to_be_bytes(), &width.to_be_bytes(), &[0]].concat();
    let mut checksum = flate2::Crc::new();
    checksum.update(&body);
    [&9u32.to_be_bytes()[..], &body, &checksum.sum().to_be_bytes()].concat()
}

pub(super) fn open(path: &Path) -> Result<Box<dyn Recording>> {
    let reader = reader(path)?;
    let format = reader.format();
    let (mut spec, mut metadata) = (decoder(reader, path)?.1, Metadata::default());
    if format == Some(ImageFormat::Jpeg) {
        check_jpeg_is_whole(path)?;
        metadata.set_lossy();
    } else if let Some(aspect) = png_pixel_aspect(path) {
        spec = spec.with_geometry(Geometry::default().with_pixel_aspect(aspect));
    }
    Ok(Box::new(Picture { path: path.into(), spec, metadata }))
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
        let spec = spec.with_geometry(*self.spec.geometry());
        let image = Image::filled(spec, |bytes| decoder.read_image(bytes).map_err(damaged(&self.path)))?;
        Ok(Frame::new(image).with_metadata(self.metadata.clone()))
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
    if let Some(sides) = pixel_sides(spec.geometry()) {
        encoded.splice(PNG_HEADER_END..PNG_HEADER_END, density_chunk(sides));
    }
    Ok(encoded)
}
