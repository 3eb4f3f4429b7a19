//! TIFF, with a frame for each page.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tiff::decoder::ifd::Value;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::{SampleFormat, Tag};
use tiff::{ColorType, TiffError};

use super::recording::{Recording, frame_bytes};
use super::units;
use crate::array::DType;
use crate::frame::{Frame, Geometry, Image, ImageSpec, Metadata};
use crate::{Error, Result};

struct Pages {
    path: PathBuf,
    decoder: Decoder<BufReader<File>>,
    /// The numbers of the pages that are no thumbnails.
    pages: Vec<usize>,
    spec: ImageSpec,
    time_step: Option<Duration>,
    pages_per_time: u32,
    /// ImageJ's counts. Each slice has a page for each channel.
    channels: u32,
    slices: Option<u32>,
    /// The distance between the slices in millimetres.
    slice_step: Option<f64>,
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
    let mut pages = Vec::new();
    for page in 0.. {
        pages.extend(
            decoder.get_tag_u32(Tag::NewSubfileType).map_or(true, |kind| kind & 1 == 0).then_some(page),
        );
        if !decoder.more_images() {
            break;
        }
        decoder.next_image().map_err(damaged(path))?;
    }
    pages.extend(pages.is_empty().then_some(0));
    decoder.seek_to_image(pages[0]).map_err(damaged(path))?;
    let lengths = [imagej("unit"), imagej("yunit").or(imagej("unit"))];
    let stated = |key| imagej(key).and_then(|count| count.parse::<u32>().ok()).filter(|count| *count > 1);
    let (channels, slices) = (stated("channels").unwrap_or(1), stated("slices"));
    let slice_step = slices.and(imagej("spacing")).and_then(|step| {
        let unit = units::millimetres(&imagej("zunit").or(imagej("unit"))?.to_lowercase())?;
        Some(step.parse::<f64>().ok()? * unit).filter(|step| step.is_normal() && *step > 0.0)
    });
    let spec = page_spec(&mut decoder, path)?.with_geometry(geometry(&mut decoder, lengths, slice_step));
    let time_step = imagej("finterval").and_then(|step| {
        let unit = units::seconds(&imagej("tunit").unwrap_or("s").to_lowercase())?;
        Duration::try_from_secs_f64(step.parse::<f64>().ok()? * unit).ok()
    });
    // Without `frames`, the pages are a plain stack.
    let pages_per_time = imagej("frames").map_or(1, |_| channels.saturating_mul(slices.unwrap_or(1)));
    if description.contains(r#""truncated": true"#) {
        return Err(Error::file(
            path,
            "tifffile left out all pages but the first; save it without `truncate`",
        ));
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
    Ok(Box::new(Pages {
        path: path.into(),
        decoder,
        pages,
        spec,
        time_step,
        pages_per_time,
        channels,
        slices,
        slice_step,
    }))
}

/// A resolution in inches is for printers, so it is no spacing.
fn geometry(
    decoder: &mut Decoder<BufReader<File>>,
    [x_unit, y_unit]: [Option<&str>; 2],
    slice_step: Option<f64>,
) -> Geometry {
    const CENTIMETRES: u32 = 3;
    let own = if decoder.get_tag_u32(Tag::ResolutionUnit).is_ok_and(|unit| unit == CENTIMETRES) {
        10.0
    } else {
        0.0
    };
    let [x, y] = [(Tag::XResolution, x_unit), (Tag::YResolution, y_unit)].map(|(tag, unit)| {
        let millimetres = unit.and_then(|unit| units::millimetres(&unit.to_lowercase())).unwrap_or(own);
        match decoder.get_tag(tag) {
            Ok(Value::Rational(pixels, units)) => millimetres * f64::from(units) / f64::from(pixels),
            _ => 0.0,
        }
    });
    Geometry::default().with_spacing([x, y, slice_step.unwrap_or(1.0)])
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

    fn slices_per_volume(&self) -> Option<u64> {
        self.slices.filter(|_| self.channels == 1).map(u64::from)
    }

    fn fields(&self, index: u64) -> Option<Frame<()>> {
        // Times must rise, so the pages of one moment share its interval.
        Some(Frame::new(()).with_time(self.time_step?.checked_mul(index as u32)? / self.pages_per_time))
    }

    fn read(&mut self, index: u64) -> Result<Frame<Image>> {
        let (decoder, failed) = (&mut self.decoder, damaged(&self.path));
        decoder.seek_to_image(self.pages[index as usize]).map_err(&failed)?;
        let slice = index / u64::from(self.channels) % u64::from(self.slices.unwrap_or(1));
        let origin = [0.0, 0.0, slice as f64 * self.slice_step.unwrap_or(0.0)];
        let spec = page_spec(decoder, &self.path)?.with_geometry(self.spec.geometry().with_origin(origin));
        let (layout, is_bilevel) = (
            decoder.image_buffer_layout().map_err(&failed)?,
            decoder.colortype().map_err(&failed)?.bit_depth() == 1,
        );
        let is_white_first =
            !is_bilevel && decoder.get_tag_u32(Tag::PhotometricInterpretation).is_ok_and(|kind| kind == 0);
        let has_ragged_tiles = decoder
            .get_tag_u32(Tag::TileLength)
            .is_ok_and(|rows| !spec.height().is_multiple_of(rows as usize));
        // The decoder gets both wrong.
        if (is_white_first && spec.dtype().is_float()) || (layout.planes > 1 && has_ragged_tiles) {
            let problem = "a TIFF of planar tiles, or of floats with 0 for white, is not supported; save it in plain strips";
            return Err(Error::file(&self.path, problem));
        }
        let image = Image::filled(spec, |bytes| {
            if layout.planes == 1 && !is_bilevel {
                decoder.read_image_bytes(bytes).map_err(&failed)?;
                if is_white_first {
                    // The decoder has inverted the stored values.
                    bytes.iter_mut().for_each(|byte| *byte = !*byte);
                }
                return Ok(());
            }
            let mut stored = bytemuck::try_zeroed_vec(layout.complete_len)
                .map_err(|()| failed(TiffError::LimitsExceeded))?;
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
        let mut metadata = Metadata::default();
        if is_white_first {
            metadata.insert("PhotometricInterpretation", "MONOCHROME1");
        }
        Ok(self.fields(index).unwrap_or(Frame::new(())).with_metadata(metadata).carrying(image))
    }
}
