// A u8 value is its own entry. An entry is one word, red in the low byte.

fn pixel(value: u32) -> vec3<u32> {
    return (vec3(load_table(value)) >> vec3(0u, 8u, 16u)) & vec3(255u);
}
