// Comparisons, not `clamp`, so that NaN stays NaN. The bounds have the image's own type.

fn pixel(value: value_exact) -> output_exact {
    let least = value_exact(params.min);
    let most = value_exact(params.max);
    return select(select(value, least, value < least), most, value > most);
}
