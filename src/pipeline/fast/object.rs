//! One object of a `.fpl` file, as it is written there.

use crate::Error;
use crate::pipeline::recipe::{AtLine, Part};

/// A process object, a renderer, a window or a view.
#[derive(Clone)]
pub(in crate::pipeline) struct Object {
    pub keyword: &'static str,
    pub id: String,
    pub class: String,
    pub attributes: Part,
    /// What feeds it: by port for `Input`, or in order for a view's renderers.
    pub inputs: Part,
}

impl Object {
    pub(super) fn lacks_input(&self) -> AtLine {
        let problem = format!("`{}` has no input; add `Input 0 SOURCE_ID` below it", self.id);
        (self.attributes.line, Error::syntax(problem))
    }
}
