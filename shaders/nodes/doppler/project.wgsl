// One thread takes the clutter out of one pixel's frames. `basis` has RANK orthonormal rows of
// complex weights, which span the clutter.

fn times(a: vec2<f32>, b: vec2<f32>) -> vec2<f32> {
    return a.xx * b + a.yy * vec2(-b.y, b.x);
}

fn thread(pixel: u32) {
    var amounts: array<vec2<f32>, RANK>;
    for (var frame = 0u; frame < stack_depth; frame++) {
        let value = stack_to_float(load_stack(frame * THREADS + pixel));
        for /* unrolled */ (var k = 0; k < RANK; k++) {
            amounts[k] += times(load_basis(u32(k) * stack_depth + frame) * vec2(1.0, -1.0), value);
        }
    }
    for (var frame = 0u; frame < stack_depth; frame++) {
        var value = stack_to_float(load_stack(frame * THREADS + pixel));
        for /* unrolled */ (var k = 0; k < RANK; k++) {
            value -= times(load_basis(u32(k) * stack_depth + frame), amounts[k]);
        }
        store_output(frame * THREADS + pixel, value);
    }
}
