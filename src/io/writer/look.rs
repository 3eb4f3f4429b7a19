//! Turns a frame into what the window shows, for the formats that cannot say how to show it.

use super::target::Target;
use crate::frame::{AnyImage, Image, ImageSpec, Labels, Reindex, ValueRange, VectorField};
use crate::graph::{Input, Plan};
use crate::{DType, Result};

/// How the frames of one plan go into a file.
#[derive(Clone, Copy, Default)]
pub(super) struct Look {
    is_upright: bool,
    /// The values that become 0 and 255. Without them, the values stay as they are.
    range: Option<ValueRange>,
    /// Whether the values are shades of gray, which a frame's polarity applies to.
    is_gray: bool,
}

impl Look {
    pub fn plan(plan: &mut Plan, input: Input<AnyImage>, target: Target) -> Result<Self> {
        let spec = plan.spec(input)?;
        if !target.is_for_looking() || spec.extent()[2] > 1 {
            return Ok(Self::default());
        }
        let is_labels = plan.carries::<Labels>(input);
        let is_picture = spec.channels() != 2 && !plan.carries::<VectorField>(input);
        // PNG and DICOM are taken to be exact, so they round no value unasked.
        let is_shaded = matches!(target, Target::Mp4 | Target::Gif) || spec.dtype() == DType::U8;
        Ok(Self {
            // A mask in a PNG must fit the stored pixels that it was made of.
            is_upright: !(is_labels && target == Target::Png),
            range: (is_picture && is_shaded).then(|| plan.clipping_range(input)).transpose()?,
            is_gray: spec.channels() == 1 && !is_labels,
        })
    }

    /// What frames of this spec are in the file.
    pub fn spec(&self, stored: &ImageSpec) -> ImageSpec {
        let upright = self.turn(stored).map_or(*stored, |(_, upright)| upright);
        if self.range.is_some() { upright.with_dtype(DType::U8).with_range(None) } else { upright }
    }

    /// With `inverts`, black and white change places in a gray frame.
    pub fn apply(&self, stored: &Image, inverts: bool) -> Result<Image> {
        let mut image = stored.clone();
        let is_as_stored = |range: &ValueRange| {
            stored.spec().dtype() == DType::U8 && [range.min(), range.max()] == [0.0, 255.0]
        };
        if let Some(range) = self.range.filter(|range| !is_as_stored(range)) {
            image = shaded(&image, range)?;
        }
        if inverts && self.is_gray {
            let bytes = image.array().read_bytes()?;
            let inverted = Image::filled(*image.spec(), |inverted| {
                inverted.iter_mut().zip(bytes.iter()).for_each(|(new, old)| *new = !*old);
                Ok(())
            })?;
            drop(bytes);
            image = inverted;
        }
        match self.turn(image.spec()) {
            Some((reindex, _)) => reindex.on_host(&image.viewed(image.spec().with_depth(None))),
            None => Ok(image),
        }
    }

    /// How a frame is stood upright, and what it then is, unless it stays as it is.
    fn turn(&self, stored: &ImageSpec) -> Option<(Reindex, ImageSpec)> {
        let plane = stored.with_depth(None);
        let upright = Reindex::upright(&plane);
        (self.is_upright && upright != Reindex::permuting(&plane, [0, 1, 2]))
            .then(|| (upright, upright.spec(&plane)))
    }
}

fn shaded(image: &Image, range: ValueRange) -> Result<Image> {
    // The cast clamps, and makes NaN black.
    let shade = |value: f64| ((value - range.min()) * (255.0 / range.width()) + 0.5) as u8;
    let spec = image.spec();
    let shades: Vec<u8> = match spec.dtype() {
        DType::U8 => {
            let is_alpha = |index: usize| spec.channels() == 4 && index % 4 == 3;
            let shade =
                |(index, &value): (usize, &u8)| if is_alpha(index) { value } else { shade(value.into()) };
            image.read::<u8>()?.iter().enumerate().map(shade).collect()
        }
        DType::U16 => image.read::<u16>()?.iter().map(|&value| shade(value.into())).collect(),
        DType::F32 => image.read::<f32>()?.iter().map(|&value| shade(value.into())).collect(),
        _ => image.array().numbers(|number| shade(number.real()))?,
    };
    Image::new(spec.with_dtype(DType::U8).with_range(None), shades)
}
