// Turns any frame into 8-bit color; alpha is ignored.
// The host defines the placeholder as the swizzle that spreads the frame's channels.

fn pixel(v: v_float) -> vec4<f32> {
    return vec4(($COLOR_OF_V - params.black) * params.scale, 255.0);
}
