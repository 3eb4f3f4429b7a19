// Mixes a column's samples down, and filters them forward.
// As in SciPy's `filtfilt`, the signal goes on for MARGIN samples past each end, turned about that end.
// The output keeps the margin after the last sample, for the way back.

import super::low_pass::{Filter, filtered, top_of};

const LAST = i32(data_height) - 1;

fn mixed(top: u32, sample: i32) -> vec2<f32> {
    let value = vec2(data_to_float(load_data(top + u32(sample) * data_width)));
    let turn = load_carrier(u32(sample));
    return select(value.x * turn, value, IS_IQ);
}

fn first_value(column: u32) -> vec2<f32> {
    let top = top_of(column, data_height);
    return 2.0 * mixed(top, 0) - mixed(top, MARGIN);
}

// Takes the steps from `steps.x` to before `steps.y`.
fn advance(state: ptr<function, Filter>, column: u32, steps: vec2<i32>, stores: bool) {
    let top = top_of(column, data_height);
    let to = top_of(column, output_height);
    let samples = steps - MARGIN;
    let start = 2.0 * mixed(top, 0);
    for (var sample = samples.x; sample < min(samples.y, 0); sample++) {
        filtered(state, start - mixed(top, -sample));
    }
    for (var sample = max(samples.x, 0); sample < min(samples.y, LAST + 1); sample++) {
        let value = filtered(state, mixed(top, sample));
        if stores {
            store_output(to + u32(sample) * data_width, value);
        }
    }
    let end = 2.0 * mixed(top, LAST);
    for (var sample = max(samples.x, LAST + 1); sample < samples.y; sample++) {
        let value = filtered(state, end - mixed(top, 2 * LAST - sample));
        if stores {
            store_output(to + u32(sample) * data_width, value);
        }
    }
}
