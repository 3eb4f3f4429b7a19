// Adds the product of two complex numbers to a sum. For RF, only the real parts count.

fn add_product(sum: vec2<f32>, a: vec2<f32>, b: vec2<f32>) -> vec2<f32> {
    if !IS_IQ {
        return vec2(fma(a.x, b.x, sum.x), 0.0);
    }
    return fma(a.yy, vec2(-b.y, b.x), fma(a.xx, b, sum));
}
