// One invocation stores four values. The host declares `address`, and ensures that they lie together.

import package::inputs::get4_values;
import package::output::put4;

fn thread(t: u32) {
    put4(address(4u * t) >> 2u, get4_values(t));
}
