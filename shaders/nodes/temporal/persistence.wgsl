// One NaN or infinity would otherwise stay for good.

fn pixel(now: now_float, before: before_float) -> output_float {
    return select(now, now + params.weight * (before - now), size_bits(before) < INFINITE);
}
