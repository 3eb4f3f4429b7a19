// Finds where four pixels of the picture lie among the beams. `beams.rs` sets the parameters.
// Lengths count from the start of the middle beam, across and along it. So they stay small, and f32 keeps
// a thousandth of a sample also on a narrow scan far from its apex.

const LAST = vec2(f32(beams_width - 1u), f32(beams_height - 1u));
// A pixel may lie this many samples beyond the scan, since rounding must not lose those on its very edge.
const SLACK = max(vec2(0.005), 1e-6 * LAST);
// This keeps the apex from a division by zero.
const TINY = 1e-20;

// The columns and rows are clamped to the scan.
struct Places {
    column: vec4<f32>,
    row: vec4<f32>,
    is_inside: vec4<bool>,
}

// Twice the arc tangent from -1 to 1, within 1.1e-7 of itself. WGSL allows its own `atan` 5e-4.
fn double_atan(t: vec4<f32>) -> vec4<f32> {
    let square = t * t;
    var sum = fma(square, vec4(-0.00964504653), vec4(0.0494680556));
    sum = fma(sum, square, vec4(-0.120406171));
    sum = fma(sum, square, vec4(0.199369407));
    sum = fma(sum, square, vec4(-0.280826538));
    sum = fma(sum, square, vec4(0.399484279));
    sum = fma(sum, square, vec4(-0.666647832));
    return t * fma(sum, square, vec4(2.0));
}

fn places_at(x: vec4<f32>, y: vec4<f32>) -> Places {
    let right = x - params.start0;
    let down = y - params.start1;
    var across = fma(right, vec4(params.across0), down * params.across1);
    var along = fma(right, vec4(params.along0), down * params.along1);
    if IS_FAN {
        let from_apex = along + params.radius;
        let range = sqrt(fma(across, across, from_apex * from_apex));
        // This is `range - params.radius`, without the digits that the subtraction would lose.
        along = fma(across, across, along * (from_apex + params.radius)) / (range + (params.radius + TINY));
        let angle = double_atan(across / (range + max(abs(from_apex), vec4(TINY))));
        across = angle;
        if SEES_BEHIND_APEX {
            let half_turn = select(vec4(3.14159265), vec4(-3.14159265), angle < vec4(0.0));
            across = select(angle, half_turn - angle, from_apex < vec4(0.0));
        }
    }
    let column = fma(across, vec4(params.scale0), vec4(params.first0));
    let row = fma(along, vec4(params.scale1), vec4(params.first1));
    let near_column = clamp(column, vec4(0.0), LAST.xxxx);
    let near_row = clamp(row, vec4(0.0), LAST.yyyy);
    return Places(near_column, near_row, (abs(column - near_column) <= SLACK.xxxx) & (abs(row - near_row) <= SLACK.yyyy));
}
