// Resamples one axis of a tensor. One invocation makes one element, as a weighted sum of TAPS others on that axis.
// The host's tables say which those are, and all of them lie inside.

import package::inputs::{get_input, get_sources, get_weights};
import package::output::put;

fn thread(t: u32) {
    let line = over_inner(t);
    let outer = over_count(line);
    let start = outer * params.length * params.inner + t - line * params.inner;
    let first = (line - outer * params.count) * u32(TAPS);
    var sum = 0.0;
    for /* unrolled */ (var tap = 0; tap < TAPS; tap++) {
        let entry = first + u32(tap);
        sum = fma(get_weights(entry), get_input(start + get_sources(entry) * params.inner), sum);
    }
    put(t, sum);
}
