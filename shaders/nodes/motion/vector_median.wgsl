// The vector median for few threads. A thread keeps its square in registers and tries each vector
// against it. The middle one comes first, so that it stays if another is only as good.

import cineflow::border::tap;

fn thread(t: u32) {
    const COUNT = u32(SIZE * SIZE);
    let corner = output_position(t) - vec3(SIZE / 2, SIZE / 2, 0);
    var square: array<image_float, COUNT>;
    for /* unrolled */ (var k = 0; k < SIZE * SIZE; k++) {
        square[k] = tap(corner + vec3(k % SIZE, k / SIZE, 0));
    }
    var best = square[COUNT / 2u];
    var least = 0x1.fffffep127f;
    for (var turn = 0u; turn < COUNT; turn++) {
        let place = (turn + COUNT / 2u) % COUNT;
        let tried = tap(corner + vec3<i32>(vec3(place % u32(SIZE), place / u32(SIZE), 0u)));
        var sum = 0.0;
        for /* unrolled */ (var k = 0; k < SIZE * SIZE; k++) {
            sum += distance(tried, square[k]);
        }
        best = select(best, tried, sum < least);
        least = select(least, sum, sum < least);
    }
    store_output(t, best);
}
