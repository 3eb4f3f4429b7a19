//! The transfer syntaxes that can be read, and the decoders that need no file of their own.

use dicom_dictionary_std::uids;
use dicom_encoding::TransferSyntax;
use hayro_jpeg2000::{DecodeSettings, DecoderContext};

use super::samples::Samples;
use super::{Problem, damaged};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Codec {
    Uncompressed,
    Rle,
    /// Baseline, lossless or JPEG-LS; each frame says which.
    Jpeg,
    Jpeg2000,
}

impl Codec {
    pub fn of(syntax: &TransferSyntax) -> Result<Self, Problem> {
        Ok(match syntax.uid() {
            _ if syntax.is_codec_free() => Self::Uncompressed,
            uids::RLE_LOSSLESS => Self::Rle,
            uids::JPEG_BASELINE8_BIT
            | uids::JPEG_EXTENDED12_BIT
            | uids::JPEG_LOSSLESS
            | uids::JPEG_LOSSLESS_SV1
            | uids::JPEGLS_LOSSLESS
            | uids::JPEGLS_NEAR_LOSSLESS => Self::Jpeg,
            uids::JPEG2000_LOSSLESS | uids::JPEG2000 => Self::Jpeg2000,
            uid => {
                return Err(format!(
                    "the encoding {} ({uid}) is not supported; export the file uncompressed, or as JPEG or RLE",
                    syntax.name()
                ));
            }
        })
    }
}

/// Whether pixels in this syntax have lost something. `flag` is the file's Lossy Image Compression.
pub(super) fn is_lossy(syntax: &TransferSyntax, flag: Option<&str>) -> bool {
    match syntax.uid() {
        uids::JPEG_BASELINE8_BIT | uids::JPEG_EXTENDED12_BIT => true,
        // These two can also hold a stream without loss.
        uids::JPEGLS_NEAR_LOSSLESS | uids::JPEG2000 => flag != Some("00"),
        _ => false,
    }
}

/// Each byte of each sample is a segment of PackBits runs, with the most significant first.
pub(super) fn rle(encoded: &[u8], samples: &Samples, pixels: &mut [u8]) -> Result<(), Problem> {
    let (size, segments) = (samples.size(), samples.size() * samples.spec.channels());
    let table: Vec<usize> =
        encoded.as_chunks().0.iter().take(16).map(|word| u32::from_le_bytes(*word) as usize).collect();
    if table.first() != Some(&segments) || segments >= table.len() {
        return Err(damaged(format!(
            "an RLE frame does not have the {segments} segments that its pixels need"
        )));
    }
    let short = || damaged("an RLE segment ends before the frame does");
    for segment in 0..segments {
        let end = if segment + 1 < segments { table[segment + 2] } else { encoded.len() };
        let mut codes = encoded.get(table[segment + 1]..end).ok_or_else(short)?.iter().copied();
        let mut targets =
            pixels[segment / size * size + size - 1 - segment % size..].iter_mut().step_by(segments);
        while targets.len() > 0 {
            match codes.next().ok_or_else(short)? {
                128 => {}
                code @ ..128 => {
                    for target in targets.by_ref().take(usize::from(code) + 1) {
                        *target = codes.next().ok_or_else(short)?;
                    }
                }
                code => {
                    let value = codes.next().ok_or_else(short)?;
                    targets.by_ref().take(257 - usize::from(code)).for_each(|target| *target = value);
                }
            }
        }
    }
    Ok(())
}

pub(super) fn jpeg2000(encoded: &[u8], samples: &Samples, pixels: &mut [u8]) -> Result<(), Problem> {
    /// From the start of the codestream to the byte whose top bit says that samples are signed.
    const SIGN_OFFSET: usize = 42;
    const SIZES_OFFSET: usize = 8;
    let failed = |cause| damaged(format!("a JPEG 2000 frame cannot be decoded ({cause})"));
    let start = encoded.array_windows().position(|marker| *marker == [0xff, 0x4f, 0xff, 0x51]);
    if let Some(sizes) =
        start.and_then(|start| encoded.get(start + SIZES_OFFSET..)?.as_chunks().0.first_chunk())
    {
        let [right, bottom, _, _, tile_width, tile_height, left, top] =
            sizes.map(|word| u64::from(u32::from_be_bytes(word)));
        let tiles = |end: u64, first: u64, size: u64| end.saturating_sub(first).div_ceil(size.max(1));
        if tiles(right, left, tile_width) * tiles(bottom, top, tile_height) > u16::MAX.into() {
            return Err(damaged("a JPEG 2000 frame has more tiles than the format allows"));
        }
    }
    let settings = DecodeSettings { resolve_palette_indices: false, ..DecodeSettings::default() };
    let (image, mut context) =
        (hayro_jpeg2000::Image::new(encoded, &settings).map_err(failed)?, DecoderContext::default());
    let (width, height, bits) = (image.width() as usize, image.height() as usize, image.original_bit_depth());
    samples.expect(width, height, image.color_space().num_channels().into(), bits.min(samples.bits as u8))?;
    // The decoder fills in for a missing end without a word.
    if !encoded.array_windows().rev().take(16).any(|marker| *marker == [0xff, 0xd9]) {
        return Err(damaged("a JPEG 2000 frame is truncated"));
    }
    let decoded = image.decode(&mut context).map_err(failed)?;
    let planes: Vec<&[f32]> = decoded.components().iter().map(|component| component.samples()).collect();
    if planes.len() != samples.spec.channels() || planes.iter().any(|plane| plane.len() != width * height) {
        return Err(damaged("the components of a JPEG 2000 frame do not fit the header"));
    }
    let is_signed = start.and_then(|start| encoded.get(start + SIGN_OFFSET)).is_some_and(|byte| *byte >= 128);
    // The decoder adds half the range to every sample, as only unsigned ones need.
    let range = 2f32.powi(bits.into());
    let value = |sample: f32| {
        (sample.round().clamp(0.0, range - 1.0) - if is_signed { range / 2.0 } else { 0.0 }) as i32
    };
    samples.store(
        (0..width * height).flat_map(|pixel| planes.iter().map(move |plane| value(plane[pixel]))),
        pixels,
    );
    Ok(())
}
