// One axis of a window. The image is reflected at its edge.

fn pixel(at: vec3<i32>) -> vec4<f32> {
    let length = vec2(i32(moments_width), i32(moments_height))[AXIS];
    var sum = vec4(0.0);
    for (var tap = 0u; tap < weights_pixels; tap++) {
        var place = at;
        let wanted = at[AXIS] + i32(tap) - i32(weights_pixels / 2u);
        place[AXIS] = max(min(wanted, 2 * length - 1 - wanted), -1 - wanted);
        sum += load_weights(tap) * sample_moments(place);
    }
    return sum;
}
