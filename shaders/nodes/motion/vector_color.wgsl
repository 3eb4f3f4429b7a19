// HSV with full saturation. `summary` holds the greatest length as its fifth number.

import cineflow::angle::angle_of;

fn pixel(v: v_float) -> vec3<f32> {
    let turns = angle_of(v.xy) / 6.2831853;
    let hue = saturate(abs(fract(turns + vec3(3.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0);
    return 255.0 * hue * saturate(length(v) / max(load_summary(4u), 1e-30));
}
