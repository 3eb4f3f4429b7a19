// Blends the four samples from `first` on, which `corners.wgsl` has put into one pixel of `beams`.

fn blended(first: u32, share: vec2<f32>) -> output_float {
    let corners = beams_to_float(load_beams(first));
    let rows = mix(corners.xz, corners.yw, share.x);
    return mix(rows.x, rows.y, share.y);
}
