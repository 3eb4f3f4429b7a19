// Turns any frame into 8-bit color; alpha is ignored.
// The host defines the placeholder as the swizzle that spreads the frame's channels.
// The host is told when the result saturates, which values under the floor must not cause.

fn pixel(v: v_float) -> vec4<f32> {
    let color = $COLOR_OF_V;
    let lifted = select(color, vec3(params.floor), color < vec3(params.floor));
    return vec4((lifted - params.black) * params.scale, 255.0);
}
