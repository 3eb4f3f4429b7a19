//! Units as headers spell them, in lower case.

/// A unit of pixels gives 0, so that the spacing is unknown.
pub(super) fn millimetres(unit: &str) -> Option<f64> {
    Some(match unit.trim_end_matches('s') {
        "mm" | "millimeter" | "millimetre" => 1.0,
        "m" | "meter" | "metre" if unit != "ms" => 1e3,
        "cm" | "centimeter" | "centimetre" => 10.0,
        "um" | "µm" | "μm" | "\\u00b5m" | "micron" | "micrometer" | "micrometre" => 1e-3,
        "nm" | "nanometer" | "nanometre" => 1e-6,
        "pixel" | "px" | "voxel" => 0.0,
        _ => return None,
    })
}

pub(super) fn seconds(unit: &str) -> Option<f64> {
    Some(match unit {
        "s" | "sec" | "second" | "seconds" => 1.0,
        "ms" | "msec" | "millisecond" | "milliseconds" => 1e-3,
        "us" | "µs" | "μs" | "usec" => 1e-6,
        "min" | "minute" | "minutes" => 60.0,
        _ => return None,
    })
}
