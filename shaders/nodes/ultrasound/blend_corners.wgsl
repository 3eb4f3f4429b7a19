// Blends the four samples around a place, which `corners.wgsl` has put into one pixel of `beams`.

fn blended(first: vec3<i32>, share: vec2<f32>) -> output_float {
    let corners = beams_to_float(load_beams(beams_index(first)));
    let rows = mix(corners.xz, corners.yw, share.x);
    return mix(rows.x, rows.y, share.y);
}
