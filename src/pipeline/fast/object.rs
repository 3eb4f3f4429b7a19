//! One object of a `.fpl` file, as it is written there.

use crate::pipeline::recipe::Part;

/// A process object, a renderer, a window or a view.
pub(in crate::pipeline) struct Object {
    pub keyword: &'static str,
    pub id: String,
    pub class: String,
    pub attributes: Part,
    /// What feeds it: by port for `Input`, or in order for a view's renderers.
    pub inputs: Part,
}
