// One invocation adds one number to the count of its bin. Numbers past the last bin are left out.

import package::inputs::get_numbers;

fn thread(t: u32) {
    let bin = get_numbers(t);
    if bin < params.bins {
        atomicAdd(&cf_output[bin], 1u);
    }
}
