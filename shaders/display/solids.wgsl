// Draws a mesh, or a picture on a square, with parallel rays. Each pixel gets a color with its alpha
// multiplied in, and its depth in units of space, at which the ray caster then stops.

struct Solid {
    // These rows take a vertex to the right, down and away from the picture's center.
    right: vec4<f32>,
    down: vec4<f32>,
    away: vec4<f32>,
    // These factors take that to clip space.
    to_clip: vec3<f32>,
    // Rays stop this much before they reach it.
    early: f32,
    color: vec4<f32>,
}

struct Point {
    @builtin(position) clip: vec4<f32>,
    @location(0) depth: f32,
    // A mesh's normal as the eye sees it, or the place in a picture, from 0 to 1.
    @location(1) detail: vec3<f32>,
}

struct Pixel {
    @location(0) color: vec4<f32>,
    @location(1) depth: f32,
}

// The light comes from over the viewer's left shoulder.
const TO_LIGHT = vec3(-0.3, -0.4, -0.866);

@group(0) @binding(0) var<uniform> solid: Solid;
@group(0) @binding(1) var picture: texture_2d<f32>;

fn seen(v: vec4<f32>) -> vec3<f32> {
    return vec3(dot(solid.right, v), dot(solid.down, v), dot(solid.away, v));
}

fn placed(position: vec3<f32>, detail: vec3<f32>) -> Point {
    let eye = seen(vec4(position, 1.0));
    return Point(vec4(eye * solid.to_clip + vec3(0.0, 0.0, 0.5), 1.0), eye.z - solid.early, detail);
}

@vertex
fn mesh_vertex(@location(0) position: vec3<f32>, @location(1) normal: vec3<f32>) -> Point {
    return placed(position, seen(vec4(normal, 0.0)));
}

// Two triangles. Each bit of a mask is the x or the y of one of their six corners.
@vertex
fn sheet_vertex(@builtin(vertex_index) index: u32) -> Point {
    let corner = vec3(f32((0x32u >> index) & 1u), f32((0x2cu >> index) & 1u), 0.0);
    return placed(corner, corner);
}

@fragment
fn shade(at: Point) -> Pixel {
    // Both sides are lit alike, as an open mesh shows its inside.
    let normal = at.detail / max(length(at.detail), 1e-12) * select(1.0, -1.0, at.detail.z > 0.0);
    let diffuse = max(dot(normal, TO_LIGHT), 0.0);
    let gloss = pow(max(dot(normal, normalize(TO_LIGHT - vec3(0.0, 0.0, 1.0))), 1e-6), 40.0);
    let color = min(solid.color.rgb * (0.2 + 0.75 * diffuse) + 0.15 * gloss, vec3(1.0));
    return Pixel(vec4(color, 1.0) * solid.color.a, at.depth);
}

@fragment
fn look_up(at: Point) -> Pixel {
    let size = vec2<i32>(textureDimensions(picture));
    let texel = clamp(vec2<i32>(at.detail.xy * vec2<f32>(size)), vec2(0), size - 1);
    return Pixel(vec4(textureLoad(picture, texel, 0).rgb, 1.0), at.depth);
}
