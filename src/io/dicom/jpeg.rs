//! JPEG frames: which decoder and colors they need.

use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::jpeg_segments::{START_OF_SCAN, next_segment};
use super::samples::Samples;
use super::{Problem, damaged, jpeg_lossless, jpeg_ls};

const JPEG_LS_FRAME: u8 = 0xf7;
const LOSSLESS_FRAME: u8 = 0xc3;
const JFIF: u8 = 0xe0;
const ADOBE: u8 = 0xee;
const COMMENT: u8 = 0xfe;

/// Decodes one frame, and says whether the pixels are left as YBR. `is_labeled_ybr` is what the attributes claim.
pub(super) fn decode(
    encoded: &[u8],
    samples: &Samples,
    is_labeled_ybr: bool,
    pixels: &mut [u8],
) -> Result<bool, Problem> {
    let (mut rest, start) = (encoded, encoded.as_ptr().addr());
    let segments: Vec<_> = std::iter::from_fn(|| next_segment(&mut rest))
        .take_while(|(marker, _)| *marker != START_OF_SCAN)
        .collect();
    let frame = segments.iter().find(|(marker, _)| matches!(marker, 0xc0..=0xc3 | 0xc5..=0xc7 | 0xc9..=0xcb | 0xcd..=0xcf | &JPEG_LS_FRAME));
    let Some(&(process, &[bits, h0, h1, w0, w1, channels, ref components @ ..])) = frame else {
        return Err(damaged("a frame is not JPEG, as the header says it is"));
    };
    samples.expect(
        u16::from_be_bytes([w0, w1]).into(),
        u16::from_be_bytes([h0, h1]).into(),
        channels.into(),
        bits,
    )?;
    let components: &[[u8; 3]] = components.as_chunks().0;
    let ids: Vec<u8> = components.iter().map(|component| component[0]).collect();
    let is_subsampled = components.iter().any(|component| component[1] != components[0][1]);
    let failed = |cause: &dyn std::fmt::Display| {
        damaged(format!("a JPEG frame cannot be decoded ({})", cause.to_string().trim()))
    };
    match process {
        JPEG_LS_FRAME if !is_subsampled => {
            samples.store(
                jpeg_ls::decode(encoded, &samples.spec, bits, &ids)?.into_iter().map(i32::from),
                pixels,
            );
            Ok(is_labeled_ybr)
        }
        LOSSLESS_FRAME if !is_subsampled => {
            let decoded = jpeg_lossless::decode(encoded, &samples.spec, bits, &ids);
            samples.store(
                decoded.ok_or_else(|| failed(&"it is truncated or damaged"))?.into_iter().map(i32::from),
                pixels,
            );
            Ok(is_labeled_ybr)
        }
        0xc0..=0xc2 if bits == 8 && samples.size() == 1 => {
            // The stream knows better than the attributes, which often say RGB for YBR.
            let body = |wanted: u8, name: &[u8]| {
                segments.iter().find(|(marker, body)| *marker == wanted && body.starts_with(name))
            };
            let is_ybr = match body(ADOBE, b"Adobe").and_then(|(_, body)| body.get(11)) {
                _ if ids.eq_ignore_ascii_case(b"RGB") => false,
                Some(transform) => *transform != 0,
                None => is_labeled_ybr || is_subsampled || body(JFIF, b"JFIF").is_some(),
            };
            // The decoder refuses an APP14 segment that is not Adobe's, so it becomes a comment.
            let mut encoded = std::borrow::Cow::from(encoded);
            for (_, body) in segments.iter().filter(|(marker, body)| *marker == ADOBE && body.len() < 12) {
                encoded.to_mut()[body.as_ptr().addr() - start - 3] = COMMENT;
            }
            baseline(&encoded, is_ybr, pixels).map_err(|cause| failed(&cause))
        }
        _ => Err(format!(
            "JPEG process {} at {bits} bits is not supported; export the file uncompressed, or as baseline or lossless JPEG",
            process & 15
        )),
    }
}

fn baseline(
    encoded: &[u8],
    is_ybr: bool,
    pixels: &mut [u8],
) -> Result<bool, zune_jpeg::errors::DecodeErrors> {
    let options =
        DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX).set_strict_mode(true);
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(encoded), options);
    decoder.decode_headers()?;
    let assumed = decoder.input_colorspace().unwrap_or(ColorSpace::Luma);
    let converts = is_ybr && assumed == ColorSpace::YCbCr;
    decoder.set_options(options.jpeg_set_out_colorspace(if converts { ColorSpace::RGB } else { assumed }));
    decoder.decode_into(pixels)?;
    Ok(is_ybr && assumed == ColorSpace::RGB)
}
