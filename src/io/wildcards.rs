//! Other programs' ways to name numbered files, and the pattern with `#` that means the same.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::output::folder_of;

/// `name` with `#` for its last number, as in `f_#.mp4`.
pub(super) fn numbered_pattern(name: &str) -> Option<String> {
    let is_extension = |ending: &str| ending.starts_with(char::is_alphabetic) && ending.len() <= 4;
    let stem =
        name.rsplit_once('.').filter(|(_, ending)| is_extension(ending)).map_or(name, |(stem, _)| stem);
    let last_digit = |text: &str| text.rfind(|c: char| c.is_ascii_digit());
    let end = last_digit(stem).or(last_digit(name))? + 1;
    Some(format!("{}#{}", name[..end].trim_end_matches(|c: char| c.is_ascii_digit()), &name[end..]))
}

/// The pattern that all these files fit, if there is one. A shell makes such a list of `f_*.mhd`.
pub(crate) fn common_pattern(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Option<PathBuf> {
    let pattern = |file: &Path| Some(file.with_file_name(numbered_pattern(file.file_name()?.to_str()?)?));
    let mut patterns: BTreeSet<_> = files.into_iter().map(|file| pattern(file.as_ref())).collect();
    patterns.pop_first().filter(|_| patterns.is_empty())?
}

/// Splits a name around its first `*`, `?`, `%d` or `%03d`.
fn around_wildcard(name: &str) -> Option<(&str, &str)> {
    name.match_indices(['*', '?', '%']).find_map(|(at, sign)| {
        let after = match sign {
            "%" => name[at + 1..].trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix('d')?,
            _ => name[at..].trim_start_matches(['*', '?']),
        };
        Some((&name[..at], after))
    })
}

/// What to write in place of `input`, if its name has another program's wildcard.
pub(super) fn with_number_sign(input: &Path) -> Option<PathBuf> {
    let (before, after) = around_wildcard(input.file_name()?.to_str()?)?;
    let names = std::fs::read_dir(folder_of(input)).into_iter().flatten().flatten();
    let fitting = names
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| name.starts_with(before) && name.ends_with(after))
        .map(|name| input.with_file_name(name));
    Some(common_pattern(fitting).unwrap_or_else(|| input.with_file_name(format!("{before}#{after}"))))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_digit_in_the_extension_is_no_frame_number() {
        assert_eq!(numbered_pattern("US-2D_10.jp2").unwrap(), "US-2D_#.jp2");
        assert_eq!(numbered_pattern("IM.0012").unwrap(), "IM.#");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]
        #[test]
        fn a_wildcard_is_found_between_any_plain_text(
            before in "[a-c0-9é_.]{0,5}", wildcard in r"\*|\?{1,3}|%[0-9]{0,2}d", after in "[a-d0-9é%.]{0,5}",
        ) {
            let name = format!("{before}{wildcard}{after}");
            prop_assert_eq!(around_wildcard(&name), Some((&*before, &*after)));
            let plain = format!("{before}%");
            prop_assert_eq!(around_wildcard(&plain), None);
        }
    }
}
