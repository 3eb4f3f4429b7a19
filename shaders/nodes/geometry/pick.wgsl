// Copies each pixel from the position that the node's `positions` picks, or from the border there.

import cineflow::border::folded;
import package::positions::picked;

fn source(at: vec3<i32>) -> vec3<i32> {
    return folded(picked(at));
}
