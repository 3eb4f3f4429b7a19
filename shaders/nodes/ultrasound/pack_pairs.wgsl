// Puts each sample with the next into eight bytes, so that interpolating takes one load.
// Each element's row starts with a pair of zeros, for delays beyond the recording.
// The GROUP frames of an ensemble that share a thread lie side by side.
//
// RF keeps its two floats. IQ's four numbers get 14 bits each and share an exponent, so each is
// good to 1 part in 16,000 of the largest.

import super::groups::first_frame;

// Two numbers of 14 bits, and four bits of the exponent. The reader leaves the lower fields in a
// number as its fraction, so they are taken off first.
fn word(parts: vec2<f32>, nibble: u32) -> u32 {
    let low = (whole(parts.y - f32(nibble) / 16.0) << 18u) >> 14u | nibble;
    return whole(parts.x - f32(low) / 262144.0) << 18u | low;
}

// The nearest whole number, in the low bits.
fn whole(value: f32) -> u32 {
    return bitcast<u32>(clamp(value, -8192.0, 8191.0) + 0x1.8p23f);
}

fn pixel(at: vec3<i32>) -> vec2<u32> {
    let sample = at.x / GROUP - 1;
    let frame = i32(first_frame(u32(at.z / TRANSMITS))) + at.x % GROUP;
    let slice = frame * TRANSMITS + at.z % TRANSMITS;
    if sample < 0 {
        return vec2(0u);
    }
    let first = data_index(vec3(at.y, sample, slice));
    let pair = vec4(vec2(data_to_float(load_data(first))), vec2(data_to_float(load_data(first + data_width))));
    if !IS_IQ {
        return bitcast<vec2<u32>>(pair.xz);
    }
    let sizes = abs(pair);
    let exponent = bitcast<u32>(max(max(sizes.x, sizes.y), max(sizes.z, sizes.w))) >> 23u;
    if exponent < 32u {
        return vec2(0u);
    }
    let scaled = pair * bitcast<f32>((266u - exponent) << 23u);
    // That of the factor from a whole word to the value.
    let stored = exponent - 30u;
    return vec2(word(scaled.xy, stored >> 4u), word(scaled.zw, stored & 15u));
}
