//! The kinds of data that a viewer can show.

use std::any::TypeId;

use crate::frame::{
    Accepts, AnyImage, BeamData, ChannelData, Image, ImageOrLabels, Kind, Labels, Measurements, Mesh, Tensor,
    VectorField, Waveform,
};

/// The kind of a viewer's input, which takes images of every kind, meshes, measurements and waveforms.
///
/// For a kind from [`image_kind!`](crate::image_kind), add `impl Accepts<YourKind> for Viewable {}`.
#[derive(Clone, Debug)]
pub struct Viewable(());

macro_rules! viewable {
    ($($kind:ty),*) => {
        $(impl Accepts<$kind> for Viewable {})*

        impl Kind for Viewable {
            const TAKES_EVERY_IMAGE: bool = true;

            fn also_accepts(kind: TypeId) -> bool {
                [$(TypeId::of::<$kind>()),*].contains(&kind)
            }
        }
    };
}

viewable!(
    Image,
    Labels,
    VectorField,
    ChannelData,
    BeamData,
    Tensor,
    ImageOrLabels,
    AnyImage,
    Measurements,
    Mesh,
    Waveform
);

/// Whether a viewer can show an output of this kind.
#[cfg(feature = "window")]
pub(crate) fn can_show(kind: &crate::frame::KindId) -> bool {
    crate::frame::KindId::of::<Viewable>().accepts(kind)
}
