// One thread filters a whole column in one direction, which is the least work.

import super::direction::{advance, first_value};
import super::low_pass::settled;

fn thread(column: u32) {
    var state = settled(first_value(column));
    advance(&state, column, vec2(0, STEPS), true);
}
