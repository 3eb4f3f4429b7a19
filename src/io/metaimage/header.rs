//! Splits a header into its fields.

use std::path::Path;

use super::UNFINISHED;
use crate::Result;
use crate::io::raster::{Fields, Lines, list_dimensions};

/// The fields, and where the header ends and `LOCAL` data starts.
pub(super) fn read(path: &Path) -> Result<(Fields, u64)> {
    let (mut lines, mut fields, mut is_listing) = (Lines::open(path)?, Fields::new(path), false);
    while let Some(line) = lines.next()? {
        if line.is_empty() || (!is_listing && (line.starts_with('#') || line.starts_with("//"))) {
            continue;
        }
        if is_listing {
            fields.list(line)?;
            continue;
        }
        let Some((key, value)) = line.split_once(['=', ':']).filter(|_| !line.contains(['\0', '\r'])) else {
            if fields.get(&[UNFINISHED])?.is_some() {
                break;
            }
            return Err(lines.refuse("Key = Value", "MetaImage"));
        };
        let (key, value) = (key.trim(), value.trim_start_matches('=').trim());
        fields.insert(key, value)?;
        if key.eq_ignore_ascii_case("ElementDataFile") {
            if value.eq_ignore_ascii_case("LOCAL") {
                break;
            }
            is_listing = list_dimensions(value).is_some();
        }
    }
    Ok((fields, lines.length))
}
