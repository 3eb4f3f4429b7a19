// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): 128 random bits for each counter and key.

fn philox_round(c: vec4<u32>, key: vec2<u32>, number: u32) -> vec4<u32> {
    let k = key + number * vec2(0x9e3779b9u, 0xbb67ae85u);
    return vec4(multiply_high(c.z, 0xcd9e8d57u) ^ c.y ^ k.x, c.z * 0xcd9e8d57u, multiply_high(c.x, 0xd2511f53u) ^ c.w ^ k.y, c.x * 0xd2511f53u);
}

// Element `i` of a generator's draw number `draw`. Drivers do not unroll loops that wgpu bounds.
fn random_bits(i: u32, key: vec2<u32>, draw: vec2<u32>) -> vec4<u32> {
    var c = philox_round(philox_round(vec4(i, 0u, draw), key, 0u), key, 1u);
    c = philox_round(philox_round(philox_round(philox_round(c, key, 2u), key, 3u), key, 4u), key, 5u);
    return philox_round(philox_round(philox_round(philox_round(c, key, 6u), key, 7u), key, 8u), key, 9u);
}

// From 0 up to, but not including, 1.
fn fraction_f32(bits: vec2<u32>) -> f32 { return f32(bits.x >> 8u) * 0x1p-24; }
fn fraction_f64(bits: vec2<u32>) -> f64 { return f64(bits.x) * 0x1p-32 + f64(bits.y >> 11u) * 0x1p-53; }

// Box and Muller's method.

fn normal_f32(bits: vec4<u32>) -> f32 {
    return sqrt(-2 * log_f32((f32(bits.x) + 0.5) * 0x1p-32)) * cos_f32(6.283185307179586 * fraction_f32(bits.zw));
}

fn normal_f64(bits: vec4<u32>) -> f64 {
    return sqrt(-2 * log_f64(1 - fraction_f64(bits.xy))) * cos_f64(6.283185307179586 * fraction_f64(bits.zw));
}

// The five words of bits * factor + addend but for the lowest, which is dropped.
fn shifted_product(bits: vec4<u32>, factor: u32, addend: vec4<u32>) -> vec4<u32> {
    let first = multiply_add(bits.x, factor, addend.x, 0u);
    let second = multiply_add(bits.y, factor, addend.y, first.y);
    let third = multiply_add(bits.z, factor, addend.z, second.y);
    return vec4(second.x, third.x, multiply_add(bits.w, factor, addend.w, third.y));
}

// `low` plus the whole part of `count` * bits / 2^128, whose bias is under 2^-64.
// A count of 0 stands for 2^64.
fn random_integer(bits: vec4<u32>, low: vec2<u32>, count: vec2<u32>) -> vec2<u32> {
    let scaled = shifted_product(bits, count.y, shifted_product(bits, count.x, vec4(0u))).zw;
    let above = select(scaled, bits.zw, all(count == vec2(0u)));
    return vec2(low.x + above.x, low.y + above.y + u32(low.x + above.x < low.x));
}
