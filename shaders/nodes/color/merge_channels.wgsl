// Takes one channel from each of the two to four images that are bound.

fn pixel($ARGUMENTS) -> output_exact {
    return output_exact($CHANNELS);
}
