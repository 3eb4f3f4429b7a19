// A thread makes one pixel of `area.wgsl`, because a pass that shrinks has few. Its floats fill whole words.

import super::area::pixel;

fn thread(t: u32) {
    store_output(t, pixel(output_position(t)));
}
