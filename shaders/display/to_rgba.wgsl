// Turns any frame into 8-bit color. A volume shows its middle slice, and alpha is ignored.
// The host replaces the placeholder with the swizzle that spreads the frame's channels.

fn pixel(at: vec3<i32>) -> vec4<f32> {
    let v = sample_frame(vec3(at.xy, i32(frame_depth / 2u)));
    return vec4((COLOR_OF_V - params.black) * params.scale, 255.0);
}
