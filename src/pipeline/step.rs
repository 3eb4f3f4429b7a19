//! Parses `name` and `name:key=value,key=value`.

use crate::{Error, Result};

#[derive(Debug, PartialEq)]
pub(super) struct Step {
    pub name: String,
    /// A first value may come without its key, and then sets the first parameter.
    pub settings: Vec<(Option<String>, String)>,
}

pub(super) fn normalized(name: &str) -> String {
    name.trim().to_lowercase().replace('_', "-")
}

/// Splits `key=value`. In `v<=1` there is no key, nor in `v==1` unless `v` is known as one.
fn keyed(part: &str, is_known: impl Fn(&str) -> bool) -> Option<(String, &str)> {
    let (key, value) = part.split_once('=')?;
    let is_name = key.trim().starts_with(|c: char| c.is_ascii_alphabetic())
        && key.trim().chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    (is_name && (!value.starts_with('=') || is_known(&normalized(key)))).then(|| (normalized(key), value))
}

impl Step {
    /// A comma starts a new setting only if a key follows, so expressions and paths may hold commas.
    ///
    /// `has_parameter` is asked about a node's name and a key.
    pub fn parse(text: &str, has_parameter: impl Fn(&str, &str) -> bool) -> Result<Self> {
        let (name, rest) = text.split_once(':').unwrap_or((text, ""));
        let mut settings: Vec<(Option<String>, String)> = Vec::new();
        for part in rest.trim().trim_end_matches(',').split_terminator(',') {
            match (keyed(part, |key| has_parameter(name, key)), settings.last_mut()) {
                (Some((key, value)), _) => settings.push((Some(key), value.into())),
                (None, Some((_, value))) => *value += &format!(",{part}"),
                (None, None) => settings.push((None, part.into())),
            }
        }
        settings.iter_mut().for_each(|(_, value)| *value = value.trim().into());
        if name.contains('=') {
            return Err(Error::syntax(format!(
                "the step `{text}` has no node's name; write `name:key=value,key=value`, with no spaces"
            )));
        }
        Ok(Self { name: normalized(name), settings })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn values_may_hold_commas_colons_and_comparisons() {
        let step = Step::parse(
            "Expr:select(0.0, v, v>=9 && x==1), TO = f32,table=C:\\a,b.csv,name==A1,",
            |_, key| key == "name",
        )
        .unwrap();
        let expected = [
            (None, "select(0.0, v, v>=9 && x==1)"),
            (Some("to"), "f32"),
            (Some("table"), "C:\\a,b.csv"),
            (Some("name"), "=A1"),
        ];
        assert_eq!(step.name, "expr");
        assert_eq!(step.settings, expected.map(|(key, value)| (key.map(String::from), value.to_string())));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]
        #[test]
        fn written_steps_parse_back(name in "[a-z][a-z-]{0,8}", settings in prop::collection::vec(("[a-z][a-z-]{0,5}", "[a-z0-9./:é-]{1,8}"), 0..4)) {
            let text: Vec<_> = settings.iter().map(|(key, value)| format!("{key}={value}")).collect();
            let settings = settings.into_iter().map(|(key, value)| (Some(key), value)).collect();
            prop_assert_eq!(Step::parse(&format!("{name}:{}", text.join(",")), |_, _| false).unwrap(), Step { name, settings });
        }

        #[test]
        fn any_text_parses_or_is_refused_by_name(text in "[a-c:=, é]{0,12}") {
            if let Err(error) = Step::parse(&text, |_, _| false) {
                prop_assert!(error.to_string().contains(&text));
            }
        }
    }
}
