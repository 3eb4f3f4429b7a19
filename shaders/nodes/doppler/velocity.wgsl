// The phase of the correlation between pulses. A pixel without an echo gets 0.

import cineflow::angle::angle_of;

fn pixel(moments: vec4<f32>) -> f32 {
    let has_echo = max(abs(moments.x), abs(moments.y)) > 1e-37;
    return select(0.0, params.per_radian * angle_of(moments.xy), has_echo);
}
