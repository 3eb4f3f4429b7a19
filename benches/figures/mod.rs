//! Prints a benchmark's results: as text, or with `--json` as one JSON object on each line.

#![allow(dead_code, reason = "each benchmark uses a part")]

use serde_json::Value;

fn wants_json() -> bool {
    std::env::args().any(|argument| argument == "--json")
}

/// Prints one result, which is given in both forms.
pub fn show(text: impl std::fmt::Display, figures: Value) {
    if wants_json() { println!("{figures}") } else { println!("{text}") }
}

/// Prints text that only a reader needs.
pub fn heading(text: impl std::fmt::Display) {
    if !wants_json() {
        println!("{text}");
    }
}

/// A field of this process's status on Linux, such as `VmRSS`. Elsewhere it is NaN.
pub fn memory_mib(field: &str) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1)?.parse().ok());
    kibibytes.unwrap_or(f64::NAN) / 1024.0
}
