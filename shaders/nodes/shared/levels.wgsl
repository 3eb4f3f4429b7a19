// Spreads values from 0 to 256 between the extremes in `summary`. NaN gets -1.

fn pixel(value: f32) -> f32 {
    let least = load_summary(3u);
    let most = load_summary(4u);
    let level = select(0.0, (clamp(value, least, most) - least) / (most - least) * 256.0, most > least);
    return select(level, -1.0, (bitcast<u32>(value) << 1u) > 0xff000000u);
}
