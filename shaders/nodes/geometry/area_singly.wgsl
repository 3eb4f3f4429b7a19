// A thread makes one pixel of `area.wgsl`, because a pass that shrinks has few. Its floats fill whole words.

import super::area::pixel as mean;

fn thread(t: u32) {
    store_output(t, mean(output_position(t)));
}
