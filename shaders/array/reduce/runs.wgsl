// What one invocation of a reduction joins. The host picks the file of this folder that says what a unit is.
// Runs are joined apart first, which keeps the rounding error of a sum near log n.

import package::units::{join, nothing, unit};

const RUN = 8u;

// Joins up to RUN * RUN units of a column of [outer, units, inner], `step` apart, from `first` and before `end`.
fn joined(row: u32, column: u32, first: u32, step: u32, end: u32) -> $TOTAL {
    var at = first;
    var total = nothing();
    for (var runs = 0u; runs < RUN && at < end; runs++) {
        var subtotal = nothing();
        let run_end = min(at + RUN * step, end);
        for (; at < run_end; at += step) {
            subtotal = join(subtotal, unit((row * params.units + at) * params.inner + column, at));
        }
        total = join(total, subtotal);
    }
    return total;
}
