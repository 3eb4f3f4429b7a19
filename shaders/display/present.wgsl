// Draws a buffer of RGBA words into a rectangle of the window, and the background around it.
// Each screen pixel takes the nearest frame pixel, and the target is not sRGB, so the screen
// gets exactly the stored values.

struct View {
    corner: vec2<f32>,
    frame_pixels_per_screen_pixel: vec2<f32>,
    frame_size: vec2<u32>,
    background: u32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage, read> pixels: array<u32>;

// One triangle that covers the window.
@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(vec2<f32>(vec2(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn paint(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let at = (position.xy - view.corner) * view.frame_pixels_per_screen_pixel;
    var color = view.background;
    if all(at >= vec2(0.0)) && all(at < vec2<f32>(view.frame_size)) {
        color = pixels[u32(at.y) * view.frame_size.x + u32(at.x)];
    }
    return unpack4x8unorm(color);
}
