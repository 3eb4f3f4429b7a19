//! What the stored values mean, and YBR as RGB.

use dicom_dictionary_std::tags;

use super::Problem;
use super::attributes::Attributes;
use super::palette::Palette;
use super::samples::Samples;

pub(super) enum Color {
    /// Gray of either polarity, or RGB. JPEG 2000's own transforms are undone by its decoder.
    AsStored,
    Ybr {
        is_full_range: bool,
    },
    Palette(Palette<3>),
    /// Gray, through a Modality LUT.
    Mapped(Palette<1>),
}

impl Color {
    pub fn read(attributes: &Attributes, samples: &Samples) -> Result<Self, Problem> {
        let name = attributes.text(tags::PHOTOMETRIC_INTERPRETATION).unwrap_or_default().to_uppercase();
        Ok(match (name.as_str(), samples.spec.channels(), samples.size()) {
            ("PALETTE COLOR", 1, 1 | 2) => Self::Palette(Palette::of_colors(attributes, samples)?),
            ("MONOCHROME1" | "MONOCHROME2" | "", 1, 1 | 2)
                if let [item, ..] = attributes.items(tags::MODALITY_LUT_SEQUENCE) =>
            {
                Self::Mapped(Palette::of_modality(item, samples)?)
            }
            ("YBR_FULL" | "YBR_FULL_422", 3, 1) => Self::Ybr { is_full_range: true },
            ("YBR_PARTIAL_422", 3, 1) => Self::Ybr { is_full_range: false },
            ("MONOCHROME1" | "MONOCHROME2" | "", 1, _) | ("RGB" | "YBR_RCT" | "YBR_ICT" | "", 3, _) => {
                Self::AsStored
            }
            _ => {
                return Err(format!(
                    "the color model `{}` is not supported for {}; export gray or RGB",
                    name.escape_debug(),
                    samples.spec
                ));
            }
        })
    }
}

/// Two pixels are stored as their two lumas and the blue and red that they share.
pub(super) fn expand_422(packed: &[u8], pixels: &mut [u8]) {
    for (pair, &[first, second, blue, red]) in pixels.as_chunks_mut().0.iter_mut().zip(packed.as_chunks().0) {
        *pair = [first, blue, red, second, blue, red];
    }
}

/// By ITU-R BT.601.
pub(super) fn ybr_to_rgb(pixels: &mut [u8], is_full_range: bool) {
    let (black, luma_gain, chroma_gain) =
        if is_full_range { (0.0, 1.0, 1.0) } else { (16.0, 255.0 / 219.0, 255.0 / 224.0) };
    for pixel in pixels.as_chunks_mut::<3>().0 {
        let [y, b, r] = pixel.map(f32::from);
        let (y, b, r) = ((y - black) * luma_gain, (b - 128.0) * chroma_gain, (r - 128.0) * chroma_gain);
        let green = y - (0.114 * 1.772 * b + 0.299 * 1.402 * r) / 0.587;
        *pixel = [y + 1.402 * r, green, y + 1.772 * b].map(|value| (value + 0.5) as u8);
    }
}
