// Computes 2 to the power of minus `x`, for a weight. A GPU has an instruction for that. On a software
// driver it is most of the work, and a cubic that is good to 1e-4 takes a fifth off it.
// `kernels::with_falloff` sets IS_SOFTWARE.

fn falloff(x: vec4f) -> vec4f {
    if !IS_SOFTWARE {
        return exp2(-x);
    }
    // The bound keeps the result far above the subnormal numbers, which are slow.
    let bounded = min(x, vec4f(60.0));
    let whole = ceil(bounded);
    let f = whole - bounded;
    let rest = fma(fma(fma(vec4f(0.0770683), f, vec4f(0.2276436)), f, vec4f(0.6951171)), f, vec4f(1.0));
    // The sum has `whole` in its low bits, which the shift moves into the exponent.
    return bitcast<vec4f>(bitcast<vec4<u32>>(rest) - (bitcast<vec4<u32>>(whole + 0x1p23f) << vec4(23u)));
}
