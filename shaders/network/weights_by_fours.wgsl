// Loads one tap's weights for a tile of a convolution, whose CHANNELS are a multiple of four.

import package::inputs::get4_weights;

fn weights_of(tap: u32) -> array<f32, CHANNELS> {
    var weights: array<f32, CHANNELS>;
    for /* unrolled */ (var quad = 0; quad < QUADS; quad++) {
        let four = get4_weights(tap * u32(QUADS) + u32(quad));
        for /* unrolled */ (var k = 0; k < 4; k++) {
            weights[4 * quad + k] = four[k];
        }
    }
    return weights;
}
