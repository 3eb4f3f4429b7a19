// One invocation adds up one element of a convolution whose input channels were shared among several PARTS.

import package::inputs::get_parts;
import package::output::put;

fn thread(t: u32) {
    var sum = 0.0;
    for /* unrolled */ (var part = 0; part < PARTS; part++) {
        sum += get_parts(u32(part) * params.threads + t);
    }
    put(t, sum);
}
