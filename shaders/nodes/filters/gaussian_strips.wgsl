// Both axes of the blur in one pass. One invocation walks down a strip that is four pixels wide
// and ROWS tall, and keeps the last rows, already blurred along x, in registers.
// The host ensures one channel, a width that is a multiple of 4, and RADIUS <= 4.
// Taps are written out, because drivers do not unroll a loop that wgpu has bounded.

const QUADS = output_width / 4u;

fn quad(row: u32, column: u32) -> vec4<f32> {
    let v = load4_image(row * QUADS + column);
    return vec4(image_to_float(v[0]), image_to_float(v[1]), image_to_float(v[2]), image_to_float(v[3]));
}

fn blurred_along_x(y: i32, column: u32) -> vec4<f32> {
    let row = u32(clamp(y, 0, i32(output_height) - 1));
    let b = quad(row, column);
    let a = select(quad(row, max(column, 1u) - 1u), b.xxxx, column == 0u);
    let c = select(quad(row, min(column + 1u, QUADS - 1u)), b.wwww, column == QUADS - 1u);
    var sum = params.w0 * b;
    if RADIUS >= 1 { sum += params.w1 * (vec4(a.w, b.xyz) + vec4(b.yzw, c.x)); }
    if RADIUS >= 2 { sum += params.w2 * (vec4(a.zw, b.xy) + vec4(b.zw, c.xy)); }
    if RADIUS >= 3 { sum += params.w3 * (vec4(a.yzw, b.x) + vec4(b.w, c.xyz)); }
    if RADIUS >= 4 { sum += params.w4 * (a + c); }
    return sum;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= QUADS {
        return;
    }
    let top = i32(id.y) * ROWS;
    let bottom = min(top + ROWS, i32(output_height));
    // Newest first, so row `y` is at RADIUS.
    var r: array<vec4<f32>, 9>;
    for (var y = top - 2 * RADIUS; y < bottom; y++) {
        r = array(blurred_along_x(y + RADIUS, id.x), r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7]);
        if y >= top {
            var sum = params.w0 * r[RADIUS];
            if RADIUS >= 1 { sum += params.w1 * (r[max(RADIUS - 1, 0)] + r[RADIUS + 1]); }
            if RADIUS >= 2 { sum += params.w2 * (r[max(RADIUS - 2, 0)] + r[RADIUS + 2]); }
            if RADIUS >= 3 { sum += params.w3 * (r[max(RADIUS - 3, 0)] + r[RADIUS + 3]); }
            if RADIUS >= 4 { sum += params.w4 * (r[max(RADIUS - 4, 0)] + r[RADIUS + 4]); }
            store4_output(
                u32(y) * QUADS + id.x,
                output_from_float(sum.x),
                output_from_float(sum.y),
                output_from_float(sum.z),
                output_from_float(sum.w),
            );
        }
    }
}
