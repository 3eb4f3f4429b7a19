//! The sink that writes measurements.

use std::io::Write;
use std::path::Path;

use super::format::extension;
use super::privacy::{Privacy, privacy_builders, tell_of_omission};
use crate::kernel::tokens::is_name;
use crate::output::{Keeper, Replacement, Transaction, Unfinished};
use crate::{Context, Description, Error, Measurements, Process, Result, SinkPorts, Value};

/// The columns that every row starts with.
const STAMP_COLUMNS: [&str; 2] = ["frame", "time_s"];

/// Writes measurements as CSV or JSON Lines, with a line for each row of each frame.
///
/// A line starts with `frame` and `time_s`, which is empty if the recording has no times. So is a
/// number that is not finite. In CSV, text is quoted, and gets a leading `'` if a spreadsheet could
/// take it for a formula, a number or a date. The file appears as [`FileWriter`](crate::FileWriter)'s do.
///
/// ```
/// let table = cineflow::TableWriter::create("brightness.csv")?;
/// # Ok::<(), cineflow::Error>(())
/// ```
pub struct TableWriter {
    /// `None` for standard output.
    output: Option<Transaction>,
    is_json: bool,
    privacy: Privacy,
    file: Option<(Keeper, Unfinished)>,
    columns: Option<Vec<String>>,
}

impl TableWriter {
    /// Checks that the name ends with `.csv` or `.jsonl`. Nothing is written until a frame comes.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if !Self::writes(path) {
            return Err(Error::file(
                path,
                "measurements cannot be written to this kind of file; end the name with .csv or .jsonl",
            ));
        }
        let output = Some(Transaction::new(path, None, &[]));
        Ok(Self { output, is_json: extension(path) == "jsonl", ..Self::standard_output() })
    }

    /// Prints CSV as the frames come.
    pub fn standard_output() -> Self {
        Self { output: None, is_json: false, privacy: Privacy::default(), file: None, columns: None }
    }

    privacy_builders!();

    pub(crate) fn writes(path: &Path) -> bool {
        matches!(extension(path).as_str(), "csv" | "jsonl")
    }

    /// The heading, if `columns` are the first.
    fn heading(&mut self, columns: &[String]) -> Result<String> {
        if columns.is_empty() {
            return Ok(String::new());
        }
        let names = || STAMP_COLUMNS.into_iter().chain(columns.iter().map(String::as_str));
        let is_new = self.columns.as_deref() != Some(columns);
        let mut seen = std::collections::HashSet::new();
        if let Some(twice) = names().find(|name| is_new && !seen.insert(*name)) {
            return Err(Error::invalid(format!("two columns are named `{twice}`; rename one")));
        }
        match self.columns.replace(columns.into()) {
            _ if self.is_json || !is_new => Ok(String::new()),
            Some(earlier) => Err(Error::invalid(format!(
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
        Value::List(_) => cell.to_string().into(),
        Value::Unset => serde_json::Value::Null,
    }
}

fn csv_cell(cell: &Value) -> String {
    match json(cell) {
        serde_json::Value::Null => String::new(),
        serde_json::Value::String(text) => csv_text(&text),
        other => other.to_string(),
    }
}

impl Process for TableWriter {
    type Ports = SinkPorts<Measurements>;

    fn describe(&self) -> Description<Self> {
        Description::default().writes(self.output.iter().map(|output| output.path.clone()).collect())
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        if context.is_repeat() {
            return Ok(());
        }
        let (table, stamp) = (context.input(ports.input)?, context.stamp());
        let stamp: [Value; 2] =
            [(stamp.index() as f64).into(), stamp.is_timed().then(|| stamp.time().as_secs_f64()).into()];
        let mut text = self.heading(table.columns())?;
        let is_withheld = table.free_text.as_ref().is_some_and(|field| !self.privacy.keeps(field));
        if is_withheld {
            tell_of_omission();
        }
        for row in table.rows().filter(|_| !is_withheld) {
            let cells = stamp.iter().chain(row);
            text += &if self.is_json {
                let names = STAMP_COLUMNS.into_iter().chain(table.columns().iter().map(String::as_str));
                let members =
                    names.zip(cells).map(|(name, cell)| format!("{}:{}", json(&name.into()), json(cell)));
                format!("{{{}}}\n", members.collect::<Vec<_>>().join(","))
            } else {
                csv_line(cells.map(csv_cell))
            };
        }
        let Some(output) = &mut self.output else {
            return std::io::stdout()
                .write_all(text.as_bytes())
                .map_err(Error::writing("standard output".as_ref()));
        };
        output.course = context.course.clone();
        let started = match self.file.take() {
            Some(started) => started,
            None => {
                (Keeper::start(&output.path, output.syncs())?, Unfinished::create(&output.path, None, &[])?)
            }
        };
        let (keeper, file) = self.file.insert(started);
        file.append(&[text.as_bytes()], 0)?;
        keeper.note(&[file.path()], None);
        Ok(())
    }

    fn finish(&mut self, has_failed: bool) -> Result<()> {
        let Some(output) = &self.output else { return Ok(()) };
        let Some((mut keeper, mut file)) = self.file.take().filter(|(_, file)| !has_failed || file.len() > 0)
        else {
            return output.end_empty(has_failed);
        };
        keeper.stop();
        let unfinished = file.path().to_path_buf();
        output.end(has_failed, &unfinished, |place| {
            file.trim()?;
            Replacement::of(file.path(), place, keeper.syncs).carry_out()
        })
    }
}
