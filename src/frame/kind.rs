//! The kinds of data that ports carry, and which inputs accept which.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::{Frame, Image};

/// A type that a port can carry. Cloning it should be cheap.
///
/// ```
/// #[derive(Clone)]
/// struct HeartRate(f64);
/// impl cineflow::Kind for HeartRate {}
/// ```
pub trait Kind: Clone + Send + Sync + 'static {
    /// The memory that this value holds, which counts toward the cap on bytes in flight.
    fn byte_size(&self) -> usize {
        size_of::<Self>()
    }

    #[doc(hidden)]
    fn into_payload(self) -> Payload {
        Payload::Other { bytes: self.byte_size(), value: Arc::new(self) }
    }

    #[doc(hidden)]
    fn from_payload(payload: &Payload) -> Option<Self> {
        match payload {
            Payload::Other { value, .. } => value.downcast_ref().cloned(),
            Payload::Image(_) => None,
        }
    }

    /// [`Accepts`], for graphs that are wired from text.
    #[doc(hidden)]
    fn also_accepts(_kind: TypeId) -> bool {
        false
    }
}

/// Says that an input of this kind can be connected to an output of kind `K`.
#[diagnostic::on_unimplemented(
    message = "an input of `{Self}` cannot take `{K}`",
    label = "these ports carry different kinds of data",
    note = "put a node between them that turns `{K}` into `{Self}`"
)]
pub trait Accepts<K: Kind>: Kind {}

impl<K: Kind> Accepts<K> for K {}

macro_rules! plain_kinds {
    ($($kind:ty),*) => { $(impl Kind for $kind {})* };
}

plain_kinds!((), bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, f32, f64, String);

impl<K: Kind> Kind for Vec<K> {
    fn byte_size(&self) -> usize {
        self.iter().map(Kind::byte_size).sum()
    }
}

impl<K: Kind> Kind for Frame<K> {
    fn byte_size(&self) -> usize {
        self.data().byte_size()
    }
}

/// A value of any kind, as the scheduler carries it. Public in name only.
#[derive(Clone)]
pub enum Payload {
    Image(Image),
    Other { value: Arc<dyn Any + Send + Sync>, bytes: usize },
}

impl Payload {
    pub(crate) fn image(&self) -> Option<&Image> {
        match self {
            Self::Image(image) => Some(image),
            Self::Other { .. } => None,
        }
    }

    pub(crate) fn byte_size(&self) -> usize {
        match self {
            Self::Image(image) => image.byte_size(),
            Self::Other { bytes, .. } => *bytes,
        }
    }
}

/// A kind, as a value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct KindId {
    id: TypeId,
    path: &'static str,
    also_accepts: fn(TypeId) -> bool,
}

impl KindId {
    pub fn of<K: Kind>() -> Self {
        Self { id: TypeId::of::<K>(), path: std::any::type_name::<K>(), also_accepts: K::also_accepts }
    }

    pub fn is<K: Kind>(&self) -> bool {
        self.id == TypeId::of::<K>()
    }

    pub fn accepts(&self, output: &Self) -> bool {
        self.id == output.id || (self.also_accepts)(output.id)
    }

    /// The type's name without its modules.
    pub fn name(&self) -> String {
        self.path.split_inclusive(['<', ',']).filter_map(|part| part.rsplit("::").next()).collect()
    }
}
