// The means, over a pixel's frames, of each value times the conjugate of the one before, and of its power.

fn pixel(at: vec3<i32>) -> vec4<f32> {
    var before = vec2(0.0);
    var sum = vec3(0.0);
    for (var frame = 0u; frame < stack_depth; frame++) {
        let now = stack_to_float(load_stack(frame * output_pixels + output_index(at)));
        sum += vec3(dot(now, before), now.y * before.x - now.x * before.y, dot(now, now));
        before = now;
    }
    return vec4(sum / f32(stack_depth), 0.0);
}
