// Gives each thread a strip that is STRIP_QUADS wide and ROWS tall.

import cineflow::quads::{COLUMNS, HEIGHT};
import package::strip;

fn thread(t: u32) {
    const ACROSS = u32((COLUMNS + STRIP_QUADS - 1) / STRIP_QUADS);
    const STRIPS = u32((HEIGHT + ROWS - 1) / ROWS);
    let band = t / ACROSS;
    strip(vec3<i32>(vec3(t % ACROSS * u32(STRIP_QUADS), band % STRIPS * u32(ROWS), band / STRIPS)));
}
