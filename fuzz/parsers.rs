//! Feeds one parser: that of the extension in `CINEFLOW_FUZZ`, or `igtl`. `scripts/fuzz` runs each.

#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;

static FILE: LazyLock<PathBuf> = LazyLock::new(|| {
    let extension = std::env::var("CINEFLOW_FUZZ").expect("run this with scripts/fuzz");
    std::env::temp_dir().join(format!("input-{}.{extension}", std::process::id()))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if FILE.extension().is_some_and(|extension| extension == "igtl") {
        return cineflow::fuzzing::read_messages(bytes);
    }
    std::fs::write(&*FILE, bytes).unwrap();
    cineflow::fuzzing::read_file(&FILE);
});
