// A fifth-order Butterworth filter, as a first-order section and two of second order.
// It runs on the distance from the first value, so it starts as if that had always been there.

struct Filter {
    first: vec2<f32>,
    single: vec2<f32>,
    wide: vec4<f32>,
    sharp: vec4<f32>,
}

// In transposed direct form II. `gain` and `poles` are b0, and a1 and a2; the zeros are at -1.
fn section(state: ptr<function, vec4<f32>>, value: vec2<f32>, gain: f32, poles: vec2<f32>) -> vec2<f32> {
    let scaled = gain * value;
    let result = scaled + (*state).xy;
    *state = vec4(2.0 * scaled - poles.x * result + (*state).zw, scaled - poles.y * result);
    return result;
}

fn filtered(state: ptr<function, Filter>, value: vec2<f32>) -> vec2<f32> {
    var own = *state;
    var wide = own.wide;
    var sharp = own.sharp;
    let scaled = params.k0 * (value - own.first);
    let smoothed = scaled + own.single;
    let widened = section(&wide, smoothed, params.k2, vec2(params.k3, params.k4));
    let result = section(&sharp, widened, params.k5, vec2(params.k6, params.k7));
    *state = Filter(own.first, scaled - params.k1 * smoothed, wide, sharp);
    return result + own.first;
}

fn settled(first: vec2<f32>) -> Filter {
    return Filter(first, vec2(0.0), vec4(0.0), vec4(0.0));
}

// Where a column starts in slices of this height. A column is one element's samples of one transmit.
fn top_of(column: u32, height: u32) -> u32 {
    return column / data_width * data_width * height + column % data_width;
}
