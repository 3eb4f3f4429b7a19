// Filters a column backward, which undoes the delay, and keeps every DECIMATION-th sample.

import super::low_pass::{Filter, filtered, top_of};

fn first_value(column: u32) -> vec2<f32> {
    return load_data(top_of(column, data_height) + (data_height - 1u) * data_width);
}

// Takes the steps from `steps.x` to before `steps.y`.
fn advance(state: ptr<function, Filter>, column: u32, steps: vec2<i32>, stores: bool) {
    let top = top_of(column, data_height);
    let to = top_of(column, output_height);
    for (var taken = steps.x; taken < steps.y; taken++) {
        let sample = data_height - 1u - u32(taken);
        let value = filtered(state, load_data(top + sample * data_width));
        if stores && sample % DECIMATION == 0u && sample / DECIMATION < output_height {
            store_output(to + sample / DECIMATION * data_width, value);
        }
    }
}
