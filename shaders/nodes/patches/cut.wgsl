// Copies one piece out of `image`. Which piece is data and not code, so that one kernel cuts them all.

import cineflow::border::exact_tap;
import package::grid::indices;

fn pixel(at: vec3<i32>) -> output_exact {
    let core = indices() * vec3(params.stride0, params.stride1, params.stride2);
    let margin = vec3(params.margin0, params.margin1, params.margin2);
    return exact_tap(at + vec3<i32>(core) - vec3<i32>(margin));
}
