//! TIFF, with a frame for each page.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tiff::decoder::ifd::Value;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::{SampleFormat, Tag};
use tiff::{ColorType, TiffError};

use super::format::{Recording, frame_bytes};
use crate::array::DType;
use crate::frame::{Frame, Geometry, Image, ImageSpec};
use crate::{Error, Result};

struct Pages {
    path: PathBuf,
    decoder: Decoder<BufReader<File>>,
    /// The numbers of the pages that are no thumbnails.
    pages: Vec<usize>,
    spec: ImageSpec,
    time_step: Option<Duration>,
}

fn damaged(path: &Path) -> impl Fn(TiffError) -> Error {
    move |cause| {
        Error::file(path, format!("the TIFF cannot be decoded ({cause}); restore it or save it again"))
    }
}

pub(super) fn open(path: &Path) -> Result<Box<dyn Recording>> {
    let file = BufReader::new(File::open(path).map_err(Error::reading(path))?);
    let mut limits = Limits::default();
    limits.intermediate_buffer_size = u32::MAX as usize;
    let mut decoder = Decoder::new(file).map_err(damaged(path))?.with_limits(limits);
    let description = decoder.get_tag_ascii_string(Tag::ImageDescription).unwrap_or_default();
    let imagej = |key: &str| {
        let mut lines = description.lines().filter(|_| description.starts_with("ImageJ="));
        lines.find_map(|line| line.strip_prefix(key)?.strip_prefix('='))
    };
    let spec = page_spec(&mut decoder, path)?.with_geometry(geometry(&mut decoder, imagej("unit")));
    let time_step =
        imagej("finterval").and_then(|seconds| Duration::try_from_secs_f64(seconds.parse().ok()?).ok());
    let mut pages = vec![0];
    for page in 1.. {
        if !decoder.more_images() {
            break;
        }
        decoder.next_image().map_err(damaged(path))?;
        pages.extend(
            decoder.get_tag_u32(Tag::NewSubfileType).map_or(true, |kind| kind & 1 == 0).then_some(page),
        );
    }
    if let Some(images) =
        imagej("images").filter(|images| images.parse().is_ok_and(|images: usize| images > pages.len()))
    {
        return Err(Error::file(
            path,
            format!(
                "ImageJ describes {images} images, but there are {} pages; restore the file, or save it as BigTIFF",
                pages.len()
            ),
        ));
    }
    Ok(Box::new(Pages { path: path.into(), decoder, pages, spec, time_step }))
}

/// A resolution in inches is for printers, so it is no spacing.
fn geometry(decoder: &mut Decoder<BufReader<File>>, imagej_unit: Option<&str>) -> Geometry {
    const CENTIMETRES: u32 = 3;
    let millimetres = match imagej_unit {
        Some("mm") => 1.0,
        Some("cm") => 10.0,
        Some("um" | "micron" | "\\u00B5m") => 1e-3,
        _ if decoder.get_tag_u32(Tag::ResolutionUnit).is_ok_and(|unit| unit == CENTIMETRES) => 10.0,
        _ => 0.0,
    };
    let [x, y] = [Tag::XResolution, Tag::YResolution].map(|tag| match decoder.get_tag(tag) {
        Ok(Value::Rational(pixels, units)) => millimetres * f64::from(units) / f64::from(pixels),
        _ => 0.0,
    });
    Geometry::default().with_spacing([x, y, 1.0])
}

fn page_spec(decoder: &mut Decoder<BufReader<File>>, path: &Path) -> Result<ImageSpec> {
    let ((width, height), color) =
        decoder.dimensions().and_then(|size| Ok((size, decoder.colortype()?))).map_err(damaged(path))?;
    let kind = match decoder.image_buffer_layout().map_err(damaged(path))?.sample_format {
        SampleFormat::Int => 'i',
        SampleFormat::IEEEFP => 'f',
        _ => 'u',
    };
    let is_plain = !matches!(
        color,
        ColorType::CMYK(_) | ColorType::YCbCr(_) | ColorType::Palette(_) | ColorType::Lab(_)
    );
    let dtype = match color.bit_depth() {
        1 if color == ColorType::Gray(1) => Some(DType::U8),
        bits => DType::of_kind(kind, usize::from(bits / 8)).filter(|_| is_plain && bits.is_multiple_of(8)),
    };
    let dtype = dtype.ok_or_else(|| {
        Error::file(path, format!("a TIFF of {color:?} is not supported; save it as gray or RGB"))
    })?;
    let spec =
        ImageSpec::new(width as usize, height as usize, dtype).with_channels(color.num_samples().into());
    frame_bytes(path, &spec).map(|_| spec)
}

impl Recording for Pages {
    fn frames(&self) -> u64 {
        self.pages.len() as u64
    }

    fn spec(&self) -> ImageSpec {
        self.spec
    }

    fn read(&mut self, index: u64) -> Result<Frame<Image>> {
        let (decoder, failed) = (&mut self.decoder, damaged(&self.path));
        decoder.seek_to_image(self.pages[index as usize]).map_err(&failed)?;
        let spec = page_spec(decoder, &self.path)?.with_geometry(*self.spec.geometry());
        let (layout, is_bilevel) = (
            decoder.image_buffer_layout().map_err(&failed)?,
            decoder.colortype().map_err(&failed)?.bit_depth() == 1,
        );
        let image = Image::filled(spec, |bytes| {
            if layout.planes == 1 && !is_bilevel {
                return decoder.read_image_bytes(bytes).map_err(&failed);
            }
            let mut stored = vec![0; layout.complete_len];
            decoder.read_image_bytes(&mut stored).map_err(&failed)?;
            if !is_bilevel {
                super::planar::interleave(&stored, bytes, spec.channels(), spec.dtype().size());
                return Ok(());
            }
            for (row, bits) in bytes.chunks_mut(spec.width()).zip(stored.chunks(spec.width().div_ceil(8))) {
                row.iter_mut()
                    .enumerate()
                    .for_each(|(x, pixel)| *pixel = (bits[x / 8] >> (7 - x % 8) & 1) * 255);
            }
            Ok(())
        })?;
        let time = self.time_step.and_then(|step| step.checked_mul(index as u32));
        Ok(time.into_iter().fold(Frame::new(image), Frame::with_time))
    }
}
