// No label grows over another.

fn pixel(grown: grown_exact, kept: kept_exact) -> output_exact {
    return select(grown, kept, kept != kept_exact());
}
