// Blurs along one AXIS. One call gives one pixel, from RADIUS pixels on each side of it.

import cineflow::border::tap;
import super::tent::weight;

fn pixel(at: vec3<i32>) -> output_float {
    var sum = output_float();
    for /* unrolled */ (var offset = -RADIUS; offset <= RADIUS; offset++) {
        var place = at;
        place[AXIS] += offset;
        sum += weight(offset, RADIUS) * tap(place);
    }
    return sum;
}
