// One thread gives the best shift and its cost. The outermost costs serve only the fit.

const REACH = i32(costs_width / 2u) - 1;

fn cost_at(shift: vec2<i32>) -> f32 {
    return sample_costs(vec3(shift + REACH + 1, 0));
}

fn three_at(shift: vec2<i32>) -> vec3<f32> {
    return vec3(cost_at(shift - vec2(1, 0)), cost_at(shift), cost_at(shift + vec2(1, 0)));
}

fn thread(t: u32) {
    var best = 0x1.fffffep127f;
    var at = vec2(0);
    for (var y = -REACH; y <= REACH; y++) {
        for (var x = -REACH; x <= REACH; x++) {
            if is_better(cost_at(vec2(x, y)), vec2(x, y), best, at) {
                best = cost_at(vec2(x, y));
                at = vec2(x, y);
            }
        }
    }
    let shift = vec2<f32>(at) + between_pixels(three_at(at - vec2(0, 1)), three_at(at), three_at(at + vec2(0, 1)));
    store4_output(0u, shift.x, shift.y, cost_at(at), 0.0);
}
