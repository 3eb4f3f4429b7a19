// One axis of the blur, for any image; the host runs x, then y, then z.
// `weights` runs from the center outward.

fn pixel(at: vec3<i32>) -> output_float {
    var unit = vec3(0);
    unit[AXIS] = 1;
    var sum = load_weights(0u) * sample_image(at);
    for (var offset = 1; offset <= params.radius; offset++) {
        sum += load_weights(u32(offset)) * (sample_image(at - unit * offset) + sample_image(at + unit * offset));
    }
    return sum;
}
