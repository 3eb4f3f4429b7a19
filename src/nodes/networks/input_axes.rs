//! Works out from a model's declared shape what each axis of its input is.

use crate::{ImageSpec, choices};

/// An image has no more channels, so a longer axis is taken for a side.
const MAX_CHANNELS: usize = 4;

choices! {
    /// Where a model has the channels among its axes.
    pub enum TensorLayout {
        /// At whichever of the two places the shorter axis is.
        Auto,
        /// Before the height and the width, as in PyTorch.
        ChannelsFirst,
        /// After them, as in Keras.
        ChannelsLast,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Batch,
    Channel,
    /// It has the slices of a volume, or the latest frames.
    Depth,
    Height,
    Width,
}

use Role::*;

/// The role of each of an input's axes, with its length if the model fixes that.
pub(super) struct InputAxes(Vec<(Role, Option<usize>)>);

impl InputAxes {
    /// It gives `None` if the shape is no picture's. A model that declares none gets the usual axes.
    pub fn of(declared: Option<&[Option<usize>]>, layout: TensorLayout, frame: &ImageSpec) -> Option<Self> {
        let open = vec![None; 2 + frame.axes()];
        let shape = declared.unwrap_or(&open);
        let length = |axis: usize| shape.get(axis).copied().flatten().unwrap_or(usize::MAX);
        let (is_volume, last) = (frame.depth().is_some(), length(shape.len().saturating_sub(1)));
        let is_last = match layout {
            TensorLayout::Auto if shape.len() == 3 => last <= MAX_CHANNELS && last < length(0),
            TensorLayout::Auto if shape.len() == 4 && last == usize::MAX => {
                shape[2].is_some() && shape[1].is_some_and(|side| side > MAX_CHANNELS)
            }
            // Beside an open axis, only a short one is surely the channels.
            TensorLayout::Auto => {
                last < length(1) && (last <= MAX_CHANNELS || shape.iter().skip(1).all(Option::is_some))
            }
            chosen => chosen == TensorLayout::ChannelsLast,
        };
        let roles: &[Role] = match (shape.len(), is_last) {
            // A batch of vectors has only its second length fixed, or a first of 1.
            (2, _) if shape[0].is_some() == shape[1].is_some() && shape[0] != Some(1) => &[Height, Width],
            (3, _) if is_volume => &[Depth, Height, Width],
            (3, true) => &[Height, Width, Channel],
            (3, false) if shape[0].is_none() => &[Batch, Height, Width],
            (3, false) => &[Channel, Height, Width],
            (4, true) => &[Batch, Height, Width, Channel],
            (4, false) => &[Batch, Channel, Height, Width],
            (5, true) => &[Batch, Depth, Height, Width, Channel],
            // Models of video have their frames before or after the channels.
            (5, false) if !is_volume && matches!((length(1), length(2)), (2.., 1) | (2 | 4.., 3)) => {
                &[Batch, Depth, Channel, Height, Width]
            }
            (5, false) => &[Batch, Channel, Depth, Height, Width],
            _ => return None,
        };
        Some(Self(roles.iter().copied().zip(shape.iter().copied()).collect()))
    }

    pub fn has(&self, role: Role) -> bool {
        self.roles().any(|own| own == role)
    }

    pub fn roles(&self) -> impl Iterator<Item = Role> {
        self.0.iter().map(|(role, _)| *role)
    }

    /// The length that the model fixes. An axis that it lacks has a length of 1.
    pub fn fixed(&self, role: Role) -> Option<usize> {
        self.0.iter().find(|(own, _)| *own == role).map_or(Some(1), |(_, length)| *length)
    }

    pub fn has_channels_last(&self) -> bool {
        self.roles().last() == Some(Channel)
    }

    pub fn has_depth_before_channels(&self) -> bool {
        self.roles().skip(1).take(2).eq([Depth, Channel])
    }
}
