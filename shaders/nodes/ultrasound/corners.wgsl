// Each pixel of one channel with its neighbors to the right and below, so that interpolating
// bytes takes one load.

fn pixel(at: vec3<i32>) -> output_float {
    let below = at + vec3(0, 1, 0);
    return vec4(sample_beams(at), sample_beams(at + vec3(1, 0, 0)), sample_beams(below), sample_beams(below + vec3(1, 0, 0)));
}
