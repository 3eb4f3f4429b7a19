// Joins the two searches, and clears the blocks whose middle is outside the region.

fn pixel(forward: vec2<f32>, backward: vec2<f32>, at: vec3<i32>) -> vec2<f32> {
    // Before the region, this wraps around to beyond it.
    let within = vec2<u32>(at.xy) * params.step + (params.step - 1u) / 2u - vec2(params.first0, params.first1);
    let motion = select(forward, (forward - backward) / 2.0, BOTH_WAYS);
    return select(vec2(0.0), params.sign * motion, all(within < vec2(params.size0, params.size1)));
}
