// Shifts by the margins before the first column, row and slice.

fn picked(at: vec3<i32>) -> vec3<i32> {
    return at - vec3<i32>(vec3(params.before0, params.before1, params.before2));
}
