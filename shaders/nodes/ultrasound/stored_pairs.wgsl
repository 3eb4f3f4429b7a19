// Reads a sample and the next from the channel data as it is.
//
// Each pixel starts at its own first element, so the pixels of a row see their elements from about
// the same angle in each round. They then read neighboring elements of the same few samples, which a
// GPU fetches together.

import super::groups::first_frame;

const NEXT_ELEMENT = 1u;
const NEXT_SAMPLE = data_width;
const READS_ZERO_OUTSIDE = false;
const SLICE = data_width * data_height;

fn first_pair(group: u32, transmit: u32) -> u32 {
    return (first_frame(group) * u32(TRANSMITS) + transmit) * SLICE;
}

fn sample(index: u32) -> vec2<f32> {
    return vec2(data_to_float(load_data(index)));
}

fn interpolated(index: u32, frame: u32, share: f32) -> vec2<f32> {
    let first = index + frame * u32(TRANSMITS) * SLICE;
    let before = sample(first);
    return fma(sample(first + select(0u, NEXT_SAMPLE, SAMPLES > 1)) - before, vec2(share), before);
}
