// Where an output pixel lies in the input, by the rows of the matrix in `params`.

fn mapped(at: vec3<i32>) -> vec3<f32> {
    let place = vec4(vec3<f32>(at), 1.0);
    return clamp(vec3(
        dot(place, vec4(params.m0, params.m1, params.m2, params.m3)),
        dot(place, vec4(params.m4, params.m5, params.m6, params.m7)),
        dot(place, vec4(params.m8, params.m9, params.m10, params.m11)),
    ), vec3(-4e6), vec3(4e6));
}

fn floored(place: vec3<f32>) -> vec3<i32> {
    return vec3(cf_whole(floor(place.x)), cf_whole(floor(place.y)), cf_whole(floor(place.z)));
}

// Halfway goes up, also where rounding has left the position just short of it.
fn picked(at: vec3<i32>) -> vec3<i32> {
    return floored(mapped(at) + (0.5 + 1.0 / 2048.0));
}
