// Blends the sample of `beams` with the index `first`, and those to its right and below.

fn along_row(first: u32, share: f32) -> output_float {
    return mix(beams_to_float(load_beams(first)), beams_to_float(load_beams(first + 1u)), share);
}

fn blended(first: u32, share: vec2<f32>) -> output_float {
    return mix(along_row(first, share.x), along_row(first + beams_width, share.x), share.y);
}
