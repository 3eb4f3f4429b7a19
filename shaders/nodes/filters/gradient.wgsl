// Central differences. Each is averaged over ACROSS pixels to either side along the next axis, and
// in a volume over THROUGH along the last.

import cineflow::border::tap;

fn share(offset: i32, reach: i32) -> f32 {
    return select(1.0, 0.5 - 0.25 * f32(abs(offset)), reach > 0);
}

fn unit(axis: i32) -> vec3<i32> {
    return vec3<i32>(vec3(0, 1, 2) == vec3(axis % AXES));
}

fn pixel(at: vec3<i32>) -> output_float {
    var slopes = output_float();
    for /* unrolled */ (var axis = 0; axis < AXES; axis++) {
        for /* unrolled */ (var a = -ACROSS; a <= ACROSS; a++) {
            for /* unrolled */ (var b = -THROUGH; b <= THROUGH; b++) {
                let beside = at + a * unit(axis + 1) + b * unit(axis + 2);
                let rise = tap(beside + unit(axis)) - tap(beside - unit(axis));
                slopes[axis] += 0.5 * share(a, ACROSS) * share(b, THROUGH) * rise;
            }
        }
    }
    return slopes;
}
