// Four neighbors along the axis that lie together in memory, and move as one.

import package::inputs::get4_x;
import package::output::put4;

fn load_four(index: u32, left: u32) -> array<$VALUE, 4> { return get4_x(index / 4u); }
fn store_four(index: u32, left: u32, four: array<$VALUE, 4>) { put4(index / 4u, four); }
