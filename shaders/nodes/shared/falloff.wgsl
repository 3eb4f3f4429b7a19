// 2 to the power of minus `x`, for a weight. A GPU has an instruction for that. On a software driver
// it is most of the work, and a cubic that is good to 1e-4 takes a fifth off it.

fn falloff(x: Quad) -> Quad {
    if !IS_SOFTWARE {
        return exp2(-x);
    }
    // Far above the subnormal numbers, which are slow.
    let bounded = min(x, Quad(60.0));
    let whole = ceil(bounded);
    let f = whole - bounded;
    let rest = fma(fma(fma(Quad(0.0770683), f, Quad(0.2276436)), f, Quad(0.6951171)), f, Quad(1.0));
    // The sum has `whole` in its low bits, which the shift moves into the exponent.
    return bitcast<Quad>(bitcast<vec4<u32>>(rest) - (bitcast<vec4<u32>>(whole + 0x1p23f) << vec4(23u)));
}
