// One invocation stores one value. The host declares `address`, which gives its place.

import package::inputs::get_values;
import package::output::put;

fn thread(t: u32) {
    put(address(t), get_values(t));
}
