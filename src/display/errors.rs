//! The errors that plain windows and the viewer share.

use crate::Error;

pub(super) fn failure(problem: impl ToString) -> Error {
    Error::Window { problem: problem.to_string() }
}

pub(super) fn second_foreground() -> Error {
    Error::wiring("a graph can have one viewer or any number of plain windows; give the viewer another view")
}
