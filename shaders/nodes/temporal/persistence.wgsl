// One NaN or infinity would otherwise stay for good.

fn pixel(now: now_float, before: before_float) -> output_float {
    let is_finite = abs(before) <= output_float(0x1.fffffep127f);
    return select(now, now + params.weight * (before - now), is_finite);
}
