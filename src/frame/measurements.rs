//! A small table of what was measured in one frame.

use super::{Kind, Value};
use crate::{Error, Result};

/// What was measured in one frame: a row for each thing found, under named columns.
///
/// A column's name ends with its unit, as in `area_mm2`. [`TableWriter`](crate::TableWriter)
/// writes a stream of these.
///
/// ```
/// let mut found = cineflow::Measurements::new(["name", "depth_mm"]);
/// found.push(["septum".into(), 41.5.into()])?;
/// assert_eq!(found.number(0, "depth_mm"), Some(41.5));
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Measurements {
    columns: Vec<String>,
    rows: Vec<Vec<Value>>,
    /// Set if the rows hold an input's free text, to the name under which a writer may be told to keep it.
    pub(crate) free_text: Option<String>,
}

impl Measurements {
    /// A table with no rows yet.
    pub fn new(columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), rows: Vec::new(), free_text: None }
    }

    /// Adds a row, which has a cell for each column.
    pub fn push(&mut self, cells: impl IntoIterator<Item = Value>) -> Result<()> {
        let cells: Vec<Value> = cells.into_iter().collect();
        if cells.len() != self.columns.len() {
            return Err(Error::invalid(format!(
                "a row has {} cells, but the columns are {:?}; give one for each",
                cells.len(),
                self.columns
            )));
        }
        self.rows.push(cells);
        Ok(())
    }

    /// The columns' names.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// Each row's cells.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[Value]> {
        self.rows.iter().map(Vec::as_slice)
    }

    /// One cell, if there is such a row and column.
    pub fn get(&self, row: usize, column: &str) -> Option<&Value> {
        self.rows.get(row)?.get(self.columns.iter().position(|name| name == column)?)
    }

    /// One cell, if it holds a number.
    pub fn number(&self, row: usize, column: &str) -> Option<f64> {
        match self.get(row, column)? {
            Value::Number(number) => Some(*number),
            _ => None,
        }
    }
}

impl Kind for Measurements {
    fn byte_size(&self) -> usize {
        self.rows.len() * self.columns.len() * size_of::<Value>()
    }
}
