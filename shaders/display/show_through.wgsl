// Lets what a sweep's frame hides shine through its darker parts. `whole` is the picture without the frame.

fn pixel(framed: vec4<f32>, whole: vec4<f32>) -> vec4<f32> {
    return max(framed, 0.5 * whole);
}
