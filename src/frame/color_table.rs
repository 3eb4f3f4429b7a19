//! Color tables: built in, computed, or read from text.

use std::io::Read;
use std::path::Path;

use colorous::Gradient;

use crate::{Array, Error, Result};

const ENTRIES: usize = 256;
const MAX_FILE_BYTES: u64 = 1 << 20;

const GRADIENTS: &[(&str, Gradient)] = &[
    ("viridis", colorous::VIRIDIS),
    ("plasma", colorous::PLASMA),
    ("inferno", colorous::INFERNO),
    ("magma", colorous::MAGMA),
    ("cividis", colorous::CIVIDIS),
    ("turbo", colorous::TURBO),
    ("cubehelix", colorous::CUBEHELIX),
    ("spectral", colorous::SPECTRAL),
];

/// The names that [`Table::named`] takes.
pub fn names() -> impl Iterator<Item = &'static str> {
    ["gray", "grey", "red-blue", "hot", "jet"].into_iter().chain(GRADIENTS.iter().map(|(name, _)| *name))
}

/// A color for each of 256 levels.
///
/// Each entry of its array is one `u32`, with red in the low byte, so that a kernel loads it at once.
#[derive(Clone, Debug)]
pub struct Table(pub(crate) Array);

impl Table {
    /// The entries, for a kernel to bind.
    pub fn entries(&self) -> &Array {
        &self.0
    }

    /// Asks `color` for the red, green and blue of each level.
    pub fn from_fn(color: impl FnMut(u8) -> [u8; 3]) -> Self {
        Self(
            (0..=u8::MAX)
                .map(color)
                .map(|[red, green, blue]| u32::from_le_bytes([red, green, blue, 0]))
                .collect(),
        )
    }

    /// The table with one of the [`names`].
    pub fn named(name: &str) -> Result<Self> {
        let ramps = |level: fn(f64, f64) -> f64| {
            Self::from_fn(|i| {
                [0.0, 1.0, 2.0].map(|channel| (255.0 * level(f64::from(i) / 255.0, channel)).round() as u8)
            })
        };
        Ok(match name.trim().to_lowercase().replace('_', "-").as_str() {
            "gray" | "grey" => Self::from_fn(|i| [i; 3]),
            "red-blue" => Self::from_fn(|i| if i > 128 { [i, 0, 0] } else { [0, 0, i] }),
            "hot" => ramps(|x, channel| 3.0 * x - channel),
            "jet" => ramps(|x, channel| 1.5 - (4.0 * x - 3.0 + channel).abs()),
            other => {
                let (_, gradient) = GRADIENTS
                    .iter()
                    .find(|(known, _)| *known == other)
                    .ok_or_else(|| Error::unknown("colormap", name, names()))?;
                Self::from_fn(|i| gradient.eval_rational(i.into(), ENTRIES).into_array())
            }
        })
    }

    /// Reads a table from a file, in one of the forms that the step `colormap` takes.
    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(Error::reading(path))?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(Error::file(
                path,
                "a color table is at most 1 MiB; give a text file of 256 rows of r,g,b",
            ));
        }
        let rows =
            parse(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|problem| Error::file(path, problem))?;
        Ok(Self::from_fn(|i| rows[usize::from(i)]))
    }
}

/// Where semicolons or tabs part the cells, a comma is a decimal one.
fn cells(line: &str) -> Vec<String> {
    let has_decimal_commas = line.trim().contains([';', '\t']) && !line.contains(",\t");
    let cells =
        line.split(|c: char| c == ';' || c == '|' || c.is_whitespace() || (c == ',' && !has_decimal_commas));
    cells
        .map(|cell| cell.trim_matches(['"', '\'']).replace(',', "."))
        .filter(|cell| !cell.is_empty())
        .collect()
}

/// Exactly 256 colors, or what is wrong.
fn parse(text: &str) -> Result<Vec<[u8; 3]>, String> {
    if text.contains('\0') {
        return Err("this is not plain text; save it as UTF-8".into());
    }
    let (mut rows, mut heading, mut last_heading) = (Vec::<(usize, Vec<f64>)>::new(), Vec::new(), None);
    for (number, line) in
        (1..).zip(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").split(['\n', '\r']))
    {
        let cells = cells(line.split('#').next().unwrap_or_default());
        // A column of names may stand before or after the numbers.
        let is_name = |cell: &&String| cell.starts_with(char::is_alphabetic) && cell.parse::<f64>().is_err();
        let names =
            [cells.iter().take_while(is_name).count(), cells.iter().rev().take_while(is_name).count()];
        let numbers = cells.get(names[0]..cells.len() - names[1]).filter(|numbers| numbers.len() >= 3);
        match numbers.unwrap_or(&cells).iter().map(|cell| cell.parse()).collect() {
            _ if cells.is_empty() => {}
            Ok(values) => rows.push((number, values)),
            Err(_) if rows.is_empty() => (heading, last_heading) = (cells, Some(number)),
            Err(_) => {
                return Err(format!(
                    "line {number} is `{:.40}`; give three numbers: red, green and blue",
                    line.trim()
                ));
            }
        }
    }
    if rows.len() != ENTRIES {
        let skipped = last_heading
            .map(|line| format!(" after line {line}, which is not all numbers"))
            .unwrap_or_default();
        return Err(format!(
            "the table has {} rows of numbers{skipped}; give {ENTRIES}, one for each value",
            rows.len()
        ));
    }
    let is_numbered = [0.0, 1.0].iter().any(|first| {
        rows.iter().zip(0..).all(|((_, row), index)| row.len() > 3 && row[0] == first + f64::from(index))
    });
    rows.iter_mut().for_each(|(_, row)| drop(row.drain(..usize::from(is_numbered))));
    let values = || rows.iter().flat_map(|(_, row)| row);
    let full = if values().all(|value| *value <= 1.0) && values().any(|value| value.fract() != 0.0) {
        1.0
    } else {
        255.0
    };
    let order = column_order(&heading);
    let color = |(number, row): &(usize, Vec<f64>)| {
        // A fourth column may be an alpha that is always opaque.
        if row.len() != 3 && !(row.len() == 4 && row[3] == full) {
            return Err(format!("line {number} has {} numbers; give three: red, green and blue", row.len()));
        }
        match row.iter().find(|value| !(0.0..=full).contains(*value) || (full > 1.0 && value.fract() != 0.0))
        {
            Some(value) => Err(format!(
                "line {number} has {value}; give whole numbers from 0 to 255, or only fractions from 0 to 1"
            )),
            None => Ok(order.map(|column| (row[column] * 255.0 / full).round() as u8)),
        }
    };
    rows.iter().map(color).collect()
}

/// The columns of red, green and blue: in that order, unless a heading names them in another.
fn column_order(heading: &[String]) -> [usize; 3] {
    let channel = |cell: &String| {
        ["red", "green", "blue"]
            .iter()
            .position(|name| cell.eq_ignore_ascii_case(name) || cell.eq_ignore_ascii_case(&name[..1]))
    };
    let named: Vec<usize> = heading.iter().filter_map(channel).collect();
    match [0, 1, 2].map(|wanted| named.iter().position(|channel| *channel == wanted)) {
        [Some(red), Some(green), Some(blue)] if named.len() == 3 => [red, green, blue],
        _ => [0, 1, 2],
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn expected() -> Vec<[u8; 3]> {
        (0..=255).map(|i| [i, 255 - i, i / 2]).collect()
    }

    fn written(start: &str, row: impl Fn(usize, [u8; 3]) -> String) -> String {
        start.to_string()
            + &expected().into_iter().enumerate().map(|(index, color)| row(index, color)).collect::<String>()
    }

    #[test]
    fn tables_read_the_same_however_they_were_saved() {
        let unit = |value: u8| f64::from(value) / 255.0;
        for text in [
            written("", |_, [r, g, b]| format!("{r},{g},{b}\n")),
            written("\u{feff}My map\r\nR;G;B\r\n", |_, [r, g, b]| format!("{r};{g};{b};\r\n\r\n")),
            written("# comment\r", |_, [r, g, b]| format!("  {r}  {g} {b} # entry\r")),
            written("blue,green,red\n", |_, [r, g, b]| format!("\"{b}\",\"{g}\",\"{r}\"\n")),
            written("Index\tRed\tGreen\tBlue\n", |i, [r, g, b]| format!("{i}\t{r}\t{g}\t{b}\n")),
            written("", |_, [r, g, b]| format!("{:e} {:e} {:e} 1.0\n", unit(r), unit(g), unit(b))),
            written("", |_, [r, g, b]| {
                format!("{:.4};{:.4};{:.4}\n", unit(r), unit(g), unit(b)).replace('.', ",")
            }),
        ] {
            assert_eq!(parse(&text), Ok(expected()), "{text:.60}");
        }
    }

    #[test]
    fn faults_are_named_with_their_line() {
        let with_row_9 = |row: &'static str| {
            parse(&written("", |i, [r, g, b]| if i == 8 { row.into() } else { format!("{r},{g},{b}\n") }))
                .unwrap_err()
        };
        assert!(with_row_9("1,2\n").contains("line 9 has 2 numbers"));
        assert!(with_row_9("1,2,256\n").contains("line 9 has 256"));
        assert!(with_row_9("1,x,3\n").contains("line 9 is `1,x,3`"));
        assert!(with_row_9("").contains("255 rows"));
        let first =
            written("", |i, [r, g, b]| if i == 0 { "0,O,0\n".into() } else { format!("{r},{g},{b}\n") });
        assert!(parse(&first).unwrap_err().contains("255 rows of numbers after line 1"));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(128))]
        #[test]
        fn any_damaged_row_gives_a_full_table_or_an_error(at in 0..256usize, row in "[-0-9.,;e\t \"#naNrgb]{0,16}\n") {
            let text = written("", |i, [r, g, b]| if i == at { row.clone() } else { format!("{r},{g},{b}\n") });
            if let Ok(mut table) = parse(&text) {
                table[at] = expected()[at];
                prop_assert_eq!(table, expected());
            }
        }
    }
}
