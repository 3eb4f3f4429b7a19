// Finds the current piece in its grid. The node binds its `number`, and sets the pieces' `count` along each axis.

fn counts() -> vec3<u32> {
    return vec3(params.count0, params.count1, params.count2);
}

// The piece's column, row and layer.
fn indices() -> vec3<u32> {
    let row = load_number(0u) / params.count0;
    return vec3(load_number(0u) % params.count0, row % params.count1, row / params.count1);
}
