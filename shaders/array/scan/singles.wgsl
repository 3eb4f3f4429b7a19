// Four neighbors along the axis that move one by one. Only `left` of them exist, which is at least one.

import package::inputs::get_x;
import package::output::put;

fn load_four(index: u32, left: u32) -> array<$VALUE, 4> {
    var four: array<$VALUE, 4>;
    for /* unrolled */ (var k = 0; k < 4; k++) {
        four[k] = get_x(index + min(u32(k), left - 1u) * params.inner);
    }
    return four;
}

fn store_four(index: u32, left: u32, four: array<$VALUE, 4>) {
    for /* unrolled */ (var k = 0; k < 4; k++) {
        if u32(k) < left {
            put(index + u32(k) * params.inner, four[k]);
        }
    }
}
