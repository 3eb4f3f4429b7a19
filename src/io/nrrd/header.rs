//! Splits a header into the format's own fields and the user's.

use std::path::Path;

use crate::Result;
use crate::frame::Metadata;
use crate::io::plus;
use crate::io::raster::{Fields, Lines, list_dimensions};

pub(super) const DATA_FILE: &str = "data file";

/// Each may also be written without its spaces.
const FIELDS: &[&str] = &[
    "dimension",
    "type",
    "block size",
    "encoding",
    "endian",
    "content",
    "min",
    "max",
    "old min",
    "old max",
    DATA_FILE,
    "line skip",
    "byte skip",
    "number",
    "sample units",
    "sizes",
    "spacings",
    "thicknesses",
    "axis mins",
    "axis maxs",
    "centers",
    "centerings",
    "labels",
    "units",
    "kinds",
    "space",
    "space dimension",
    "space units",
    "space origin",
    "space directions",
    "measurement frame",
];

pub(super) struct Header {
    pub fields: Fields,
    /// The `key:=value` lines that belong to no frame.
    pub pairs: Metadata,
    /// Where attached data starts.
    pub length: u64,
}

pub(super) fn read(path: &Path) -> Result<Header> {
    let (mut lines, mut fields, mut pairs) = (Lines::open(path)?, Fields::new(path), Fields::new(path));
    let mut magic = lines.next()?;
    while magic.as_deref() == Some("") {
        magic = lines.next()?;
    }
    if !magic.as_ref().is_some_and(|line| line.to_uppercase().starts_with("NRRD00")) {
        return Err(lines.refuse("NRRD000X", "NRRD"));
    }
    let is_detached = crate::io::signs::extension(path) == "nhdr";
    let mut is_listing = false;
    while let Some(line) = lines.next()? {
        let has = |key: &str| fields.get(&[key]).is_ok_and(|field| field.is_some());
        // An empty line starts the data, unless that is elsewhere or cannot be read yet.
        if line.is_empty()
            && !is_detached
            && !has(DATA_FILE)
            && ["type", "sizes", "encoding"].into_iter().all(has)
        {
            break;
        }
        match line.split_once(':').filter(|_| !line.contains(['\0', '\r'])) {
            _ if line.is_empty() => {}
            _ if is_listing => fields.list(line)?,
            _ if line.starts_with('#') => {}
            Some((key, value))
                if !value.starts_with('=')
                    && let Some(key) = known(key) =>
            {
                fields.insert(key, value.trim())?;
                is_listing = key == DATA_FILE && list_dimensions(value.trim()).is_some();
            }
            Some(_) if let Some((key, value)) = line.split_once(":=") => {
                pairs.insert(&unescaped(key), &unescaped(value))?
            }
            Some((key, _)) => {
                let error = crate::Error::unknown("NRRD field", key.trim(), FIELDS.iter().copied());
                return Err(fields.error(error.to_string()));
            }
            None => return Err(lines.refuse("field: value", "NRRD")),
        }
    }
    let mut shared = Metadata::default();
    pairs
        .all()
        .for_each(|pair| shared.insert(plus::spelled(&pair.key), plus::with_points(&pair.key, &pair.value)));
    fields.per_frame = pairs.per_frame;
    Ok(Header { fields, pairs: shared, length: lines.length })
}

fn known(key: &str) -> Option<&'static str> {
    let joined = |key: &str| key.to_lowercase().split_whitespace().collect::<String>();
    let key = joined(key);
    FIELDS.iter().copied().find(|field| joined(field) == key)
}

fn unescaped(text: &str) -> String {
    text.trim().split("\\\\").map(|part| part.replace("\\n", "\n")).collect::<Vec<_>>().join("\\")
}
