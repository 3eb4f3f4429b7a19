//! A picture that gains a column on the right for each result, as M-mode and spectral Doppler do.

use crate::graph::{State, Temporary};
use crate::nodes::wgsl;
use crate::{Kernel, Plan, Result};

/// Moves the picture that `state` describes to the left, and adds the `newest` column.
pub(in crate::nodes) fn scroll(plan: &mut Plan, state: State, newest: Temporary) -> Result<Temporary> {
    let before = plan.state(state)?;
    let kernel = Kernel::pixel(wgsl!("temporal/scroll.wgsl")).bind("newest", newest).bind("before", before);
    let trace = plan.temporary(before.spec(), kernel)?;
    plan.keep(before, trace)?;
    Ok(trace)
}
