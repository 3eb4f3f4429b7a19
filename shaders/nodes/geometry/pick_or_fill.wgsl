// Like `pick.wgsl`, for a border that is a constant: its value has no position to be copied from.

import cineflow::border::exact_tap;
import package::positions::picked;

fn pixel(at: vec3<i32>) -> output_exact {
    return exact_tap(picked(at));
}
