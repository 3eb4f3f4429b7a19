// Lays one picture over another. Both have their alpha multiplied in, and run from 0 to 255.

fn pixel(front: vec4<f32>, back: vec4<f32>) -> vec4<f32> {
    let faded = front * params.opacity;
    return faded + (1.0 - faded.a / 255.0) * back;
}
