// The transfer function: straight lines between points. It is worked out for each sample, because a load
// costs more than a few lines do. The host writes the sum over the lines, whose numbers are parameters.

// How far a density is along a line that starts at `start`.
fn share(density: f32, start: f32, steepness: f32) -> f32 {
    return saturate((density - start) * steepness);
}

// Red, green, blue and opacity.
fn look_of(density: f32) -> vec4<f32> {
    return $SUM_OF_LINES;
}
