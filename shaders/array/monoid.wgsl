// The operation of a reduction or a scan. The host gives its two expressions.

// Joins two totals. Their order and grouping must not matter.
fn combine(a: $VALUE, b: $VALUE) -> $VALUE { return $COMBINE; }

// The total of no elements.
fn identity() -> $VALUE { return $IDENTITY; }
