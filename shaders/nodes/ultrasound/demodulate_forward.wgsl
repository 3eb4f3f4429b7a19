// One thread mixes one element's samples of one transmit down, and filters them forward.
// As in SciPy's `filtfilt`, the signal goes on for MARGIN samples past each end, turned about that end.
// The output keeps the margin after the last sample, for the way back.

import super::low_pass::{filtered, settled};

fn mixed(column: u32, sample: i32) -> vec2<f32> {
    let value = vec2(data_to_float(load_data(column + u32(sample) * data_width)));
    let turn = load_carrier(u32(sample));
    return select(value.x * turn, value, IS_IQ);
}

fn thread(t: u32) {
    let element = t % data_width;
    let column = t / data_width * data_width * data_height + element;
    var to = t / data_width * data_width * output_height + element;
    let last = i32(data_height) - 1;
    let start = 2.0 * mixed(column, 0);
    var state = settled(start - mixed(column, MARGIN));
    for (var sample = MARGIN; sample > 0; sample--) {
        filtered(&state, start - mixed(column, sample));
    }
    for (var sample = 0; sample <= last; sample++) {
        store_output(to, filtered(&state, mixed(column, sample)));
        to += data_width;
    }
    let end = 2.0 * mixed(column, last);
    for (var beyond = 1; beyond <= MARGIN; beyond++) {
        store_output(to, filtered(&state, end - mixed(column, last - beyond)));
        to += data_width;
    }
}
