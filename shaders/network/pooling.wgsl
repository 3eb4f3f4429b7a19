// One invocation pools one window of up to three axes. Padding is never the greatest value, and adds nothing to
// a sum. The host defines RESULT, which picks one of the three results, and the driver drops the others.

import package::inputs::get_input;
import package::output::put;

fn thread(t: u32) {
    let row = t / params.count_x;
    let slice = row / params.count_y;
    let at = vec3<i32>(vec3(t % params.count_x, row % params.count_y, slice % params.count_z));
    let lengths = vec3(params.length_x, params.length_y, params.length_z);
    let start = slice / params.count_z * lengths.x * lengths.y * lengths.z;
    let corner = at * vec3(STRIDE_X, STRIDE_Y, STRIDE_Z) - vec3(params.before_x, params.before_y, params.before_z);
    // With `ceil_mode`, the last window reaches past the padding too.
    let padded_ends = vec3<i32>(lengths) + vec3(params.after_x, params.after_y, params.after_z);

    var greatest = lowest_f32();
    var place_of_greatest = 0xffffffffu;
    var sum = 0.0;
    var count = 0.0;
    for /* unrolled */ (var tap = 0; tap < TAPS; tap++) {
        let within = vec3(tap % SIZE_X, tap / SIZE_X % SIZE_Y, tap / SIZE_X / SIZE_Y);
        let spot = corner + within * vec3(DILATION_X, DILATION_Y, DILATION_Z);
        let index = vec3<u32>(spot);
        let is_inside = all(index < lengths);
        let place = start + select(0u, (index.z * lengths.y + index.y) * lengths.x + index.x, is_inside);
        let value = get_input(place);
        let is_greatest = is_inside & ((value > greatest) | (place_of_greatest == 0xffffffffu));
        greatest = select(greatest, value, is_greatest);
        place_of_greatest = select(place_of_greatest, place, is_greatest);
        sum += select(0.0, value, is_inside);
        count += f32(select(is_inside, all(spot < padded_ends), COUNTS_PADDING));
    }
    let mean = sum / count;
    put(t, $RESULT);
}
