// One invocation stores one value, some strides past the place that the host's `address` gives.

import package::inputs::{get_steps, get_values};
import package::output::put;

const LEFT_OUT = 0xffffffffu;

fn thread(t: u32) {
    let steps = get_steps(t);
    if steps != LEFT_OUT {
        put(address(t) + steps * params.stride, get_values(t));
    }
}
