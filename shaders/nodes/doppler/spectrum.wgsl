// One thread finds the power at one frequency, as the mean over the gate's pixels. Row 0 has the
// highest.

const TURN = 6.2831855;

fn pixel(at: vec3<i32>) -> f32 {
    let rows = i32(output_height);
    let pixels = gate_width * gate_height;
    var power = 0.0;
    for (var place = 0u; place < pixels; place++) {
        var sum = vec2(0.0);
        for (var frame = 0u; frame < gate_depth; frame++) {
            let window = 1.0 + cos(TURN * ((f32(frame) + 0.5) / f32(gate_depth) - 0.5));
            // GPUs' sines are good only within half a turn. Taking that off turns the sum, and keeps its power.
            let angle = TURN * (f32((rows / 2 + rows - at.y) * i32(frame) % rows) / f32(rows) - 0.5);
            let value = window * gate_to_float(load_gate(frame * pixels + place));
            sum += cos(angle) * value + sin(angle) * vec2(value.y, -value.x);
        }
        let mean = sum / f32(gate_depth);
        power += dot(mean, mean);
    }
    return power / f32(pixels);
}
