// One thread finds the power of one of the gate's pixels at one frequency. Column 0 has the highest.

const TURN = 6.2831855;

fn pixel(at: vec3<i32>) -> f32 {
    let bins = i32(output_width);
    var sum = vec2(0.0);
    for (var frame = 0u; frame < gate_depth; frame++) {
        let window = 1.0 + cos(TURN * ((f32(frame) + 0.5) / f32(gate_depth) - 0.5));
        // GPUs' sines are good only within half a turn. Taking that off turns the sum, and keeps its power.
        let angle = TURN * (f32((bins / 2 + bins - at.x) * i32(frame) % bins) / f32(bins) - 0.5);
        let value = window * gate_to_float(load_gate(frame * output_height + u32(at.y)));
        sum += cos(angle) * value + sin(angle) * vec2(value.y, -value.x);
    }
    let mean = sum / f32(gate_depth);
    return dot(mean, mean);
}
