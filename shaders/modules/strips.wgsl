// Gives each thread a strip that is one quad wide and ROWS tall.

import cineflow::quads::{COLUMNS, HEIGHT};
import package::strip;

fn thread(t: u32) {
    const STRIPS = u32((HEIGHT + ROWS - 1) / ROWS);
    let band = t / u32(COLUMNS);
    strip(vec3<i32>(vec3(t % u32(COLUMNS), band % STRIPS * u32(ROWS), band / STRIPS)));
}
