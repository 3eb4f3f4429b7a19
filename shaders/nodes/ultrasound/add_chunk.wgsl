fn pixel(total: total_float, part: part_float) -> output_float {
    return total + part;
}
