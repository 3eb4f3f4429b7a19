// Interpolates at a pixel's place among the beams: a column and a row, or negative outside the scan.
// The host works the places out once, which in the `scan-convert` benchmark takes half the time of
// an angle and a root for each pixel.

import package::blend::blended;

fn converted(place: vec2<f32>, slice: i32) -> output_float {
    if place.x < 0.0 {
        return output_float(params.outside);
    }
    let whole = floor(place);
    let first = bitcast<vec2<u32>>(whole + 0x1p23f) & vec2(0x7fffffu);
    return blended(vec3(vec2<i32>(first), slice), place - whole);
}

// A flat image takes its place as an argument. The slices of a volume share one slice of places.
fn pixel($ARGUMENT) -> output_float {
    return converted($PLACE, $SLICE);
}
