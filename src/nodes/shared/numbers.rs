//! Rows of numbers, as a parameter.

use crate::{ParameterType, Value};

#[derive(Clone, Debug, PartialEq)]
pub(in crate::nodes) struct Numbers {
    pub rows: Vec<Vec<f64>>,
    /// It was typed as a plain list, with nothing that ends a row.
    pub is_plain_list: bool,
}

const ROW_ENDS: [char; 4] = [';', '\n', '\r', ']'];

impl Numbers {
    pub fn new(rows: impl IntoIterator<Item = impl IntoIterator<Item = f64>>) -> Self {
        Self { rows: rows.into_iter().map(Vec::from_iter).collect(), is_plain_list: false }
    }
}

fn number(word: &str) -> Option<f64> {
    let (above, below) = word.split_once('/').unwrap_or((word, "1"));
    Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?)
        .filter(|number| (*number as f32).is_finite())
}

/// Whether a comma between digits may be a decimal one: blanks part other numbers in its row, as in
/// `0,25 0,5` and `0,25, 0,5`; or digits with a leading zero follow it, as in `0,05`; or each row is like `0,25`.
fn may_have_decimal_commas(text: &str) -> bool {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let is_tight = |word: &str| {
        word.as_bytes()
            .array_windows()
            .any(|[a, comma, b]| a.is_ascii_digit() && *comma == b',' && b.is_ascii_digit())
    };
    let rows: Vec<&str> = text
        .split(ROW_ENDS)
        .map(|row| row.trim_matches([' ', '\t', '[', ',']))
        .filter(|row| !row.is_empty())
        .collect();
    let is_mixed = |row: &&str| {
        let words: Vec<&str> = row.split_whitespace().collect();
        let are_like_decimals =
            words.len() > 1 && words.iter().all(|word| word.trim_matches(',').split(',').count() <= 2);
        is_tight(row)
            && (are_like_decimals
                || words.array_windows().any(|[a, b]| !a.ends_with(',') && !b.starts_with(',')))
    };
    let has_leading_zero = text
        .split(',')
        .skip(1)
        .any(|after| after.strip_prefix('0').is_some_and(|rest| rest.starts_with(is_digit)));
    let is_fraction = |row: &&str| {
        row.trim_start_matches('-').strip_prefix("0,").is_some_and(|rest| rest.chars().all(is_digit))
    };
    rows.iter().any(is_mixed) || has_leading_zero || (rows.len() > 1 && rows.iter().all(is_fraction))
}

impl ParameterType for Numbers {
    fn expected() -> String {
        "rows of equal length, such as `1,2,1;2,4,2;1,2,1`, with `.` for decimals".into()
    }

    /// Also takes spaces between numbers, line ends between rows, NumPy's brackets, and fractions.
    fn from_value(value: &Value) -> Option<Self> {
        let text = String::from_value(value)?;
        if may_have_decimal_commas(&text) {
            return None;
        }
        let row = |row: &str| -> Option<Vec<f64>> {
            row.split(|c: char| c.is_whitespace() || ",[".contains(c))
                .filter(|word| !word.is_empty())
                .map(number)
                .collect()
        };
        let mut rows = text.split(ROW_ENDS).map(row).collect::<Option<Vec<_>>>()?;
        rows.retain(|row| !row.is_empty());
        let width = rows.first()?.len();
        rows.iter()
            .all(|row| row.len() == width)
            .then_some(Self { rows, is_plain_list: !text.contains(ROW_ENDS) })
    }

    fn to_value(&self) -> Value {
        let row = |row: &Vec<f64>| row.iter().map(f64::to_string).collect::<Vec<_>>().join(",");
        let end = if self.rows.len() == 1 && !self.is_plain_list { ";" } else { "" };
        let text = self.rows.iter().map(row).collect::<Vec<_>>().join(";") + end;
        if may_have_decimal_commas(&text) { text.replace(',', ", ") } else { text }.into()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn rows_read_the_same_however_they_are_typed() {
        for text in ["1,-2;0.5,4", "1 -2; 1/2 4;", "[[1, -2],\r\n [.5, 4e0]]", "\n1\t-2\n\n0.5\t+4\n"] {
            assert_eq!(Numbers::from_value(&text.into()), Some(Numbers::new([[1.0, -2.0], [0.5, 4.0]])));
        }
        for text in [
            "",
            ";",
            "1,2;3",
            "1,x",
            "1/0",
            "nan",
            "1e39",
            "0,25 0,5 0,25",
            "1 2,5",
            "0,25;0,5;0,25",
            "1,05",
            "0,25, 0,5",
        ] {
            assert_eq!(Numbers::from_value(&text.into()), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]
        #[test]
        fn whatever_is_read_is_written_back_the_same(text in "[-0-9.,;/e \\[\\]]{0,14}") {
            if let Some(rows) = Numbers::from_value(&text.into()) {
                prop_assert_eq!(Numbers::from_value(&rows.to_value()), Some(rows));
            }
        }
    }
}
