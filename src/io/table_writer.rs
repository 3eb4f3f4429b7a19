//! The sink that writes measurements.

use std::io::Write;
use std::path::Path;

use super::OutputFile;
use super::privacy::{Privacy, privacy_builders};
use super::signs::extension;
use crate::kernel::tokens::is_name;
use crate::{Context, Description, Error, Measurements, Process, Result, SinkPorts, Value};

/// The columns that every row starts with.
const STAMP_COLUMNS: [&str; 2] = ["frame", "time_s"];
/// The last column, if the frames say whether they are valid.
const VALID_COLUMN: &str = "valid";

/// Writes measurements as CSV or JSON Lines, with a line for each row of each frame.
///
/// If the frames say whether they are valid, a last column `valid` does too. Where it is too late for that
/// column, the measurements of an invalid frame are empty.
///
/// A line starts with `frame` and `time_s`, which is empty if the recording has no times. So is a
/// number that is not finite. In CSV, text is quoted, and gets a leading `'` if a spreadsheet could
/// take it for a formula, a number or a date. A list is such text in CSV, and an array in JSON. The file appears as [`FileWriter`](crate::FileWriter)'s do.
///
/// ```
/// let table = cineflow::TableWriter::create("brightness.csv")?;
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Debug)]
pub struct TableWriter {
    /// This is `None` for standard output.
    file: Option<OutputFile>,
    is_json: bool,
    privacy: Privacy,
    columns: Option<Vec<String>>,
    /// Whether a frame has stated its validity while a column could still be added.
    knows_validity: bool,
}

impl TableWriter {
    /// Checks that the name ends with `.csv` or `.jsonl`. Nothing is written until a frame comes.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if !matches!(extension(path).as_str(), "csv" | "jsonl") {
            return Err(Error::file(
                path,
                "measurements cannot be written to this kind of file; end the name with .csv or .jsonl",
            ));
        }
        let file = Some(OutputFile::create(path)?);
        Ok(Self { file, is_json: extension(path) == "jsonl", ..Self::standard_output() })
    }

    /// Prints CSV as the frames come.
    pub fn standard_output() -> Self {
        Self { is_json: false, privacy: Privacy::default(), file: None, columns: None, knows_validity: false }
    }

    privacy_builders!();

    /// The column that says whether a row's frame is valid, if a table of these `columns` gets it.
    fn valid_column(&self, columns: &[String]) -> Option<&'static str> {
        (self.knows_validity && !columns.iter().any(|name| name == VALID_COLUMN)).then_some(VALID_COLUMN)
    }

    /// Gives the line that names the columns, if the file has none yet.
    fn heading(&mut self, columns: &[String]) -> Result<String> {
        if columns.is_empty() {
            return Ok(String::new());
        }
        let last = self.valid_column(columns);
        let names = || STAMP_COLUMNS.into_iter().chain(columns.iter().map(String::as_str)).chain(last);
        let is_new = self.columns.as_deref() != Some(columns);
        let mut seen = std::collections::HashSet::new();
        if let Some(twice) = names().find(|name| is_new && !seen.insert(*name)) {
            return Err(Error::shape(format!("two columns are named `{twice}`; rename one")));
        }
        match self.columns.replace(columns.into()) {
            _ if self.is_json || !is_new => Ok(String::new()),
            Some(earlier) => Err(Error::shape(format!(
                "the columns changed from {earlier:?} to {columns:?}; write .jsonl, which allows that"
            ))),
            None => Ok(csv_line(names().map(|name| match is_name(name) {
                true => name.into(),
                false => csv_text(name),
            }))),
        }
    }
}

fn csv_line(cells: impl Iterator<Item = String>) -> String {
    cells.collect::<Vec<_>>().join(",") + "\n"
}

/// Quotes keep separators in, but a spreadsheet still interprets what is between them.
fn csv_text(text: &str) -> String {
    const MONTHS: [&str; 12] = [
        "january",
        "february",
        "march",
        "april",
        "may",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    ];
    let word = text.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_lowercase();
    let is_date = word.len() >= 3
        && MONTHS.iter().any(|month| month.starts_with(&word))
        && text.contains(char::is_numeric);
    let is_truth = ["true", "false"].contains(&text.trim().to_lowercase().as_str());
    let guard = if !text.is_empty() && (word.is_empty() || is_date || is_truth) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

fn json(cell: &Value) -> serde_json::Value {
    match *cell {
        Value::Number(number) if number as i64 as f64 == number => (number as i64).into(),
        Value::Number(number) => number.into(),
        Value::Bool(truth) => truth.into(),
        Value::Text(ref text) => text.as_str().into(),
        Value::List(ref items) => items.iter().map(json).collect(),
        Value::Unset => serde_json::Value::Null,
    }
}

fn csv_cell(cell: &Value) -> String {
    match json(cell) {
        serde_json::Value::Null => String::new(),
        serde_json::Value::String(text) => csv_text(&text),
        // Its commas must not part the cell, and a spreadsheet must not take it for a number.
        serde_json::Value::Array(_) => csv_text(&cell.to_string()),
        other => other.to_string(),
    }
}

impl Process for TableWriter {
    type Ports = SinkPorts<Measurements>;

    fn describe(&self) -> Description<Self> {
        Description::default().writes(self.file.iter().map(|file| file.path().into()).collect())
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        if context.is_repeat() {
            return Ok(());
        }
        let (table, stamp) = (context.input(ports.input)?, context.stamp());
        let stamp: [Value; 2] =
            [(stamp.index() as f64).into(), stamp.known_time().map(|time| time.as_secs_f64()).into()];
        self.knows_validity |=
            table.metadata().validity().is_some() && (self.is_json || self.columns.is_none());
        let mut text = self.heading(table.columns())?;
        let last = self.valid_column(table.columns());
        let (mark, is_blank) =
            (last.map(|_| Value::Bool(table.is_valid())), last.is_none() && !table.is_valid());
        let is_withheld = self.privacy.withholds(&table);
        for row in table.rows().filter(|_| !is_withheld) {
            let cells = stamp
                .iter()
                .chain(row.iter().map(|cell| if is_blank { &Value::Unset } else { cell }))
                .chain(&mark);
            text += &if self.is_json {
                let names =
                    STAMP_COLUMNS.into_iter().chain(table.columns().iter().map(String::as_str)).chain(last);
                let members =
                    names.zip(cells).map(|(name, cell)| format!("{}:{}", json(&name.into()), json(cell)));
                format!("{{{}}}\n", members.collect::<Vec<_>>().join(","))
            } else {
                csv_line(cells.map(csv_cell))
            };
        }
        match &mut self.file {
            Some(file) => file.append(context, text.as_bytes()),
            None => std::io::stdout()
                .write_all(text.as_bytes())
                .map_err(Error::writing("standard output".as_ref())),
        }
    }

    fn finish(&mut self, has_failed: bool) -> Result<()> {
        self.file.as_mut().map_or(Ok(()), |file| file.finish(&[], has_failed))
    }
}
