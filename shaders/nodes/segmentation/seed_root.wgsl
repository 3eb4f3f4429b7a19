// Finds the root of the seed's region, once for all pixels.

import super::root::root;

fn pixel() -> u32 {
    return root(params.seed);
}
