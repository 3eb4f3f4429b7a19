//! Turns a frame into what the window shows, for the formats that cannot say how to show it.

use super::stretch::Stretch;
use super::target::Target;
use crate::frame::{AnyImage, Image, ImageSpec, Labels, Quantity, Reindex, ValueRange, VectorField};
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
    /// The window ignores the last of two or four channels, and the format has no place for it.
    drops_alpha: bool,
    stretch: Option<Stretch>,
}

impl Look {
    pub fn plan(plan: &mut Plan, input: Input<AnyImage>, target: Target) -> Result<Self> {
        let spec = plan.spec(input)?;
        if !target.is_for_looking() || spec.extent()[2] > 1 || spec.is_tensor() {
            return Ok(Self::default());
        }
        let is_labels = plan.carries::<Labels>(input);
        // Other pairs are IQ, of which the first channel alone is no picture.
        let is_gray_with_alpha = plan.carries::<Image>(input) && spec.quantity() == Quantity::Unknown;
        let is_picture = (spec.channels() != 2 || is_gray_with_alpha) && !plan.carries::<VectorField>(input);
        // PNG has 16 bits, so it rounds no value unasked.
        let is_shaded = target != Target::Png || spec.dtype() == DType::U8;
        // A mask in a PNG must fit the stored pixels that it was made of.
        let is_mask = is_labels && target == Target::Png;
        let mut look = Self {
            is_upright: !is_mask,
            range: (is_picture && is_shaded).then(|| plan.clipping_range(input)).transpose()?,
            is_gray: spec.channels() == 1 && !is_labels,
            drops_alpha: is_picture && target != Target::Png && spec.channels().is_multiple_of(2),
            stretch: None,
        };
        look.stretch = (target.needs_square_pixels() && !is_mask).then(|| Stretch::of(&look.spec(&spec)));
        Ok(look)
    }

    /// Stretches frames as far as the `earlier` ones of their size were, because one file has one size.
    pub fn sized_like(self, earlier: &Self) -> Self {
        let same_size = earlier.stretch.filter(|old| self.stretch.is_some_and(|new| new.from == old.from));
        Self { stretch: same_size.or(self.stretch), ..self }
    }

    /// Whether frames of this spec are gray values of a wider type, which become bytes.
    pub fn squeezes(&self, stored: &ImageSpec) -> bool {
        self.range.is_some() && stored.channels() == 1 && stored.dtype() != DType::U8
    }

    /// What frames of this spec are in the file.
    pub fn spec(&self, stored: &ImageSpec) -> ImageSpec {
        let mut spec = self.turn(stored).map_or(*stored, |(_, upright)| upright);
        spec = spec.with_channels(spec.channels() - usize::from(self.drops_alpha));
        spec = self.stretch.map_or(spec, |stretch| stretch.spec(&spec));
        if self.range.is_some() { spec.with_dtype(DType::U8).with_range(None) } else { spec }
    }

    /// With `inverts`, black and white change places in a gray frame.
    pub fn apply(&self, stored: &Image, inverts: bool) -> Result<Image> {
        let mut image = stored.first_channels(stored.spec().channels() - usize::from(self.drops_alpha))?;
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
        if let Some((reindex, _)) = self.turn(image.spec()) {
            image = reindex.on_host(&image.viewed(image.spec().with_depth(None)))?;
        }
        match self.stretch {
            Some(stretch) => stretch.apply(image),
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
            let channels = spec.channels();
            let is_alpha = |index: usize| channels.is_multiple_of(2) && index % channels == channels - 1;
            let shade =
                |(index, &value): (usize, &u8)| if is_alpha(index) { value } else { shade(value.into()) };
            image.read::<u8>()?.iter().enumerate().map(shade).collect()
        }
        // A palette widens its bytes by repeating them, or by putting zeros after them. This undoes both.
        DType::U16 if spec.channels() == 3 && [range.min(), range.max()] == [0.0, u16::MAX.into()] => {
            image.read::<u16>()?.iter().map(|value| (value >> 8) as u8).collect()
        }
        DType::U16 => image.read::<u16>()?.iter().map(|&value| shade(value.into())).collect(),
        DType::F32 => image.read::<f32>()?.iter().map(|&value| shade(value.into())).collect(),
        _ => image.array().numbers(|number| shade(number.real()))?,
    };
    Image::new(spec.with_dtype(DType::U8).with_range(None), shades)
}
