// One thread filters one column backward, which undoes the delay, and keeps every DECIMATION-th sample.

import super::low_pass::{filtered, settled};

fn thread(t: u32) {
    let element = t % data_width;
    let column = t / data_width * data_width * data_height + element;
    let to = t / data_width * data_width * output_height + element;
    var state = settled(load_data(column + (data_height - 1u) * data_width));
    for (var left = data_height; left > 0u; left--) {
        let sample = left - 1u;
        let value = filtered(&state, load_data(column + sample * data_width));
        if sample % DECIMATION == 0u && sample / DECIMATION < output_height {
            store_output(to + sample / DECIMATION * data_width, value);
        }
    }
}
