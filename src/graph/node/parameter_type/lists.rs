//! Parameters that hold several values: points, lists, rows of numbers and colors.

use super::{ParameterKind, ParameterType};
use crate::{Color, Value};

/// Rows of numbers, all of one length, as the type of a parameter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Numbers {
    /// The numbers, row by row.
    pub rows: Vec<Vec<f64>>,
    /// Whether they were given as one plain list, with nothing that ends a row.
    pub is_plain_list: bool,
}

const ROW_ENDS: [char; 4] = [';', '\n', '\r', ']'];

impl Numbers {
    /// Takes these rows.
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

/// Also takes spaces between numbers, line ends between rows, NumPy's brackets, and fractions.
fn parse(text: &str) -> Option<Numbers> {
    if may_have_decimal_commas(text) {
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
    Some(Numbers { rows, is_plain_list: !text.contains(ROW_ENDS) })
}

fn row_of(items: &[Value]) -> Option<Vec<f64>> {
    let item = |item: &Value| match item {
        Value::Text(word) => number(word.trim()),
        _ => f64::from_value(item).filter(|number| (*number as f32).is_finite()),
    };
    items.iter().map(item).collect()
}

impl ParameterType for Numbers {
    const KIND: ParameterKind = ParameterKind::List;

    fn expected() -> String {
        "rows of equal length, such as `1,2,1;2,4,2;1,2,1`, with `.` for decimals".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        let numbers = match value {
            Value::Text(text) => parse(text)?,
            Value::List(rows) if matches!(rows.first(), Some(Value::List(_))) => {
                let row = |row: &Value| if let Value::List(items) = row { row_of(items) } else { None };
                Self::new(rows.iter().map(row).collect::<Option<Vec<_>>>()?)
            }
            Value::List(items) => Self { rows: vec![row_of(items)?], is_plain_list: true },
            one => Self { rows: vec![row_of(std::slice::from_ref(one))?], is_plain_list: true },
        };
        let width = numbers.rows.first()?.len();
        (width > 0 && numbers.rows.iter().all(|row| row.len() == width)).then_some(numbers)
    }

    fn to_value(&self) -> Value {
        if self.is_plain_list { self.rows.concat().into() } else { self.rows.clone().into() }
    }
}

impl ParameterType for Vec<f64> {
    const KIND: ParameterKind = ParameterKind::List;

    fn expected() -> String {
        "a list of numbers, such as `0,6,9`, with `.` for decimals".into()
    }

    /// One row or one column is a list, and so is nothing at all.
    fn from_value(value: &Value) -> Option<Self> {
        if *value == Value::List(Vec::new()) || *value == Value::Text(String::new()) {
            return Some(Self::new());
        }
        let rows = Numbers::from_value(value)?.rows;
        (rows.len() == 1 || rows[0].len() == 1).then(|| rows.concat())
    }

    fn to_value(&self) -> Value {
        self.clone().into()
    }
}

macro_rules! points {
    ($($axes:literal: $example:literal),*) => {$(
        impl ParameterType for [f64; $axes] {
            const KIND: ParameterKind = ParameterKind::Point;

            fn expected() -> String {
                concat!("a point such as `", $example, "`").into()
            }

            fn from_value(value: &Value) -> Option<Self> {
                Vec::<f64>::from_value(value)?.try_into().ok()
            }

            fn to_value(&self) -> Value {
                (*self).into()
            }
        }
    )*};
}

points!(2: "120,80", 3: "120,80,16");

impl ParameterType for Vec<Color> {
    fn expected() -> String {
        "colors such as `red` or `#ffa500`, parted by commas or spaces".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        let color = |word: &str| {
            let [red, green, blue, _] = csscolorparser::parse(word).ok()?.to_rgba8();
            // Without `#`, a row of numbers such as `255,128,100` would pass for three colors.
            word.parse::<u32>().is_err().then_some(Color::rgb(red, green, blue))
        };
        let text = String::from_value(value)?;
        let words =
            text.split(|c: char| c.is_whitespace() || ",;".contains(c)).filter(|word| !word.is_empty());
        words.map(color).collect::<Option<Self>>().filter(|colors| !colors.is_empty())
    }

    fn to_value(&self) -> Value {
        let hex = |Color([red, green, blue]): &Color| format!("#{red:02x}{green:02x}{blue:02x}");
        self.iter().map(hex).collect::<Vec<_>>().join(",").into()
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
                    let value = rows.to_value();
    prop_assert_eq!(Numbers::from_value(&value.to_string().into()), Some(rows.clone()));
    prop_assert_eq!(Numbers::from_value(&value), Some(rows));
                }
            }
        }
}
