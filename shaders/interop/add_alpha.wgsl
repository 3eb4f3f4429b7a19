// One invocation gives one pixel of three channels a fourth that is opaque, because textures have no format of three.
// The output's rows may be longer than the image's; the last pixel fills the rest.

fn pixel(at: vec3<i32>) -> output_exact {
    let color = load_image(image_index(vec3(min(at.x, i32(image_width) - 1), at.yz)));
    let alpha = output_from_float(vec4(params.opaque)).w;
    return vec4(select(color, color.zyx, SWAPS_RED_AND_BLUE), alpha);
}
