fn pixel(data: data_float, at: vec3<i32>) -> output_float {
    return data * load_gains(u32(at.y));
}
