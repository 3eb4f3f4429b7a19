// A scanner's RF lines, as a column for each beam with depth downward. Q lies ALONG samples
// or ACROSS lines from its I.

import super::as_output::as_output;

fn stored(place: vec2<i32>) -> f32 {
    return sample_lines(vec3(select(place, place.yx, LINES_ARE_COLUMNS), 0));
}

fn pixel(at: vec3<i32>) -> output_float {
    let size = vec2(i32(output_height), i32(output_width));
    let pair = select(at.yx, size - 1 - at.yx, vec2(IS_UPWARD, IS_LEFTWARD));
    let apart = vec2(ALONG, ACROSS);
    let first = pair * (apart + 1);
    return as_output(vec2(stored(first), stored(first + apart)));
}
