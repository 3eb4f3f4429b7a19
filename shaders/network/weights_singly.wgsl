// Loads one tap's weights for a tile of a convolution that has under four CHANNELS.

import package::inputs::get_weights;

fn weights_of(tap: u32) -> array<f32, CHANNELS> {
    var weights: array<f32, CHANNELS>;
    for /* unrolled */ (var channel = 0; channel < CHANNELS; channel++) {
        weights[channel] = get_weights(tap * u32(CHANNELS) + u32(channel));
    }
    return weights;
}
