//! The formats that can be written, and what each can hold.

use std::path::Path;

use crate::array::DType;
use crate::frame::ImageSpec;
use crate::io::signs::extension;
use crate::io::{nifti, picture};
use crate::{Error, Result};

/// The longest side of MP4 and GIF, and of a PNG that is stretched.
pub(super) const MAX_PICTURE_SIDE: usize = 16384;
const TO_BYTES: &str = "add `window-level`, `colormap`, `vector-color` or `slice`, or write .npy";
const TO_PICTURE: &str = "add `slice`, `envelope` or `vector-color`, or write .npy";
const FROM_VOLUME: &str =
    "add `slice`, `reslice`, `project` or `render-volume`, or write .mha, .nrrd or .nii";

pub(crate) fn holds_only_pictures(path: &Path) -> bool {
    Target::of(path).is_ok_and(Target::is_for_looking)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    Png,
    Npy,
    MetaImage,
    Nrrd,
    Nifti,
    #[cfg(feature = "dicom")]
    Dicom,
    Mp4,
    Gif,
}

impl Target {
    pub fn of(path: &Path) -> Result<Self> {
        // A header names its data file, and that name must be read back as nothing but a name.
        let is_plain = |name: &str| !name.contains(|c: char| c.is_control() || "%\\\"".contains(c));
        if ["mhd", "nhdr"].contains(&extension(path).as_str())
            && !path.file_name().and_then(|name| name.to_str()).is_some_and(is_plain)
        {
            return Err(Error::file(
                path,
                "a header cannot name a data file with `%`, `\\`, `\"` or a control character; rename it, or write .mha or .nrrd",
            ));
        }
        Ok(match extension(path).as_str() {
            "png" => Self::Png,
            "npy" => Self::Npy,
            "mhd" | "mha" => Self::MetaImage,
            "nrrd" | "nhdr" => Self::Nrrd,
            "nii" | "nii.gz" => Self::Nifti,
            #[cfg(feature = "dicom")]
            "dcm" => Self::Dicom,
            #[cfg(not(feature = "dicom"))]
            "dcm" => return Err(crate::io::signs::no_dicom()),
            "mp4" => Self::Mp4,
            "gif" => Self::Gif,
            _ => {
                return Err(Error::file(
                    path,
                    "this kind of file cannot be written; end the name with .npy, .png, .mha, .mhd, .nrrd, .nhdr, .nii, .nii.gz, .dcm, .mp4 or .gif",
                ));
            }
        })
    }

    pub fn is_dicom(self) -> bool {
        #[cfg(feature = "dicom")]
        return self == Self::Dicom;
        #[cfg(not(feature = "dicom"))]
        false
    }

    /// Whether it cannot say which way up its frames are shown, and so holds them as they are shown.
    pub fn is_for_looking(self) -> bool {
        self.is_dicom() || matches!(self, Self::Png | Self::Mp4 | Self::Gif)
    }

    /// Whether its players ignore the shape that it states for its pixels.
    pub fn needs_square_pixels(self) -> bool {
        matches!(self, Self::Png | Self::Gif)
    }

    /// Whether it states one scale for all its frames, or none if theirs differ.
    pub fn has_one_scale(self) -> bool {
        self.is_dicom() || self == Self::Mp4
    }

    /// What the format needs, if it cannot hold an image like this. That has been through its `Look`.
    pub fn need(self, spec: &ImageSpec) -> Option<String> {
        let [width, height, depth] = spec.extent();
        let is_picture = depth == 1 && [1, 3].contains(&spec.channels()) && spec.dtype() == DType::U8;
        let longest = match self {
            #[cfg(feature = "dicom")]
            Self::Dicom => u16::MAX.into(),
            Self::Mp4 | Self::Gif => MAX_PICTURE_SIDE,
            _ => usize::MAX,
        };
        let [to_bytes, to_picture] = if depth > 1 { [FROM_VOLUME; 2] } else { [TO_BYTES, TO_PICTURE] };
        Some(match self {
            _ if spec.is_tensor() && self != Self::Npy => "an image for this format (write a tensor to .npy or .csv, or add `cast` to take it as an image)".into(),
            _ if width.max(height) > longest => format!("sides of at most {longest} pixels for this format (add `resize` or `crop`)"),
            Self::Png if picture::png_color(spec).is_none() => format!("2D frames of u8 or u16 for PNG ({to_bytes})"),
            Self::MetaImage | Self::Nrrd if spec.dtype() == DType::F16 => "a type that the format has (add `cast:to=f32`)".into(),
            Self::Nifti if nifti::datatype(spec).is_none() => "one channel that is not f16, color of u8, or two channels of floats for NIfTI (add `cast` or `gray`, or write .nrrd)".into(),
            #[cfg(feature = "dicom")]
            Self::Dicom if !crate::io::dicom::can_hold(spec) => format!("2D gray or color pictures for DICOM ({to_picture})"),
            Self::Mp4 if !is_picture => format!("2D gray or color pictures for MP4 ({to_picture})"),
            Self::Gif if !is_picture => format!("2D gray or color pictures for GIF ({to_picture})"),
            _ => return None,
        })
    }
}
