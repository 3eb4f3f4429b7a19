// Spreads values from 0 to 256 between the extremes in `summary`. NaN gets -1.

fn pixel(value: f32) -> f32 {
    let least = load_summary(3u);
    let most = load_summary(4u);
    let above = clamp(value, least, most) - least;
    let rough = above / (most - least) * 256.0;
    // A GPU's quotient may fall just short, which would move a value on a bin's edge into the one below.
    let level = select(rough, round(rough), round(rough) * ((most - least) / 256.0) == above);
    return select(select(0.0, level, most > least), -1.0, cf_is_nan(value));
}
