// The curves of networks. They use the device's own `exp`, which is good to about a millionth, and only on
// negative numbers, so that it cannot overflow.

fn sigmoid_f32(x: f32) -> f32 {
    let small = exp(-abs(x));
    return select(1.0, small, x < 0.0) / (1.0 + small);
}

fn softplus_f32(x: f32) -> f32 {
    return select(x, 0.0, x < 0.0) + log1p_f32(exp(-abs(x)));
}

// One less the error function, for `x` from 0 up: formula 7.1.26 of Abramowitz and Stegun, within 1.5e-7.
fn erf_tail_f32(x: f32) -> f32 {
    let t = 1.0 / (1.0 + 0.3275911 * x);
    let series = 0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429)));
    return t * series * exp(-x * x);
}

// Near 0 that formula has too few digits, so the Taylor series takes over.
fn erf_f32(x: f32) -> f32 {
    let square = x * x;
    let near = 1.1283791671 * x * (1.0 - square * (1.0 / 3.0 - square * (0.1 - square * (1.0 / 42.0 - square / 216.0))));
    return select(copysign_f32(1.0 - erf_tail_f32(abs(x)), x), near, square < 0.16);
}

fn erfc_f32(x: f32) -> f32 {
    let tail = erf_tail_f32(abs(x));
    return select(tail, 2.0 - tail, x < 0.0);
}

fn gelu_f32(x: f32) -> f32 {
    return 0.5 * x * erfc_f32(-0.70710678119 * x);
}
