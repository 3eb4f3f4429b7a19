// The fifth value of `summary` is the frame's greatest power.

import cineflow::pixels::rgb;

fn pixel(velocity: f32, power: f32, image: image_float) -> vec3<f32> {
    let share = clamp(velocity / params.max, -1.0, 1.0);
    let strength = min(0.35 + 1.3 * abs(share), 1.0);
    let pale = max(2.0 * abs(share) - 1.0, 0.0);
    let flow = select(vec3(0.0, pale, strength), vec3(strength, pale, 0.0), share >= 0.0);
    let is_flow = power > params.floor * load_summary(4u) && abs(velocity) >= params.min;
    return 255.0 * select((rgb(image) - params.black) / params.range, flow, is_flow);
}
