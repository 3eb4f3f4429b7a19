// The cosine and sine of so many turns. Whole turns come off first, without rounding, because a GPU's
// own functions are good only within half a turn.

fn rotation(turns: f32) -> vec2<f32> {
    let t = turns - round(turns);
    if HAS_FAST_SINE {
        return vec2(cos(6.2831855 * t), sin(6.2831855 * t));
    }
    // These are good to 5e-5, and far shorter than a software driver's functions.
    let s = t * t;
    let cosine = fma(fma(fma(fma(45.62105, s, -82.39081), s, 64.67144), s, -19.73094), s, 0.999959);
    return vec2(cosine, t * fma(fma(fma(fma(32.7689, s, -74.47098), s, 81.3655), s, -41.33112), s, 6.283054));
}
