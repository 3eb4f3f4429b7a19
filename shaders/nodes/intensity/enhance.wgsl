// Puts the levels through an S-shaped curve, and adds a tint that has the output's channels.
// The host does the division for `params.scale`, as a GPU may miss 255 / 255.

fn pixel(value: f32) -> output_float {
    let level = (value - params.black) * params.scale;
    let x = clamp(level / 127.5 - 1.0, -1.0, 1.0);
    let gray = round(127.5 * (1.0 + 1.2 * x / (0.8 + 0.4 * abs(x))));
    return select(output_float(), gray + $TINT, level >= params.reject && gray > 0.0);
}
