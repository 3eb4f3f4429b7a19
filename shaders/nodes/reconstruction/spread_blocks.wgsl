// Whether any block is marked that lies within `reach` steps along one axis.

fn pixel(at: vec3<i32>) -> u32 {
    var marks = 0u;
    for (var k = -params.reach; k <= params.reach; k++) {
        marks |= load_blocks(blocks_index(at + k * vec3(params.step0, params.step1, params.step2)));
    }
    return marks;
}
