// Blends TAPS pixels along each axis: 2 linearly, or 4 by the Catmull-Rom spline.
// SLICE_TAPS is the same, or 0 if every pixel stays in its slice.

import cineflow::border::tap;
import cineflow::cubic::cubic_weights;
import super::mapped::{floored, mapped};

fn weights(t: f32) -> vec4<f32> {
    return select(cubic_weights(t), vec4(1.0 - t, t, 0.0, 0.0), TAPS == 2);
}

// A pixel without weight must not spread its NaN or infinity.
fn weighed(weight: f32, value: image_float) -> image_float {
    return weight * select(value, image_float(), weight == 0.0);
}

fn within_slice(first: vec3<i32>, across: vec4<f32>, down: vec4<f32>) -> image_float {
    var sum = image_float();
    for /* unrolled */ (var y = 0; y < TAPS; y++) {
        var row = image_float();
        for /* unrolled */ (var x = 0; x < TAPS; x++) {
            row += weighed(across[x], tap(first + vec3(x, y, 0)));
        }
        sum += weighed(down[y], row);
    }
    return sum;
}

fn pixel(at: vec3<i32>) -> output_float {
    let place = mapped(at);
    let first = floored(place) + 1 - TAPS / 2;
    let share = place - floor(place);
    if SLICE_TAPS == 0 {
        return within_slice(vec3(first.xy, at.z), weights(share.x), weights(share.y));
    }
    var sum = image_float();
    for /* unrolled */ (var z = 0; z < SLICE_TAPS; z++) {
        let slice = within_slice(first + vec3(0, 0, z), weights(share.x), weights(share.y));
        sum += weighed(weights(share.z)[z], slice);
    }
    return sum;
}
