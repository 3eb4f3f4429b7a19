//! Plots of measurements against the frame's number, and of waveforms against time.

use std::collections::BTreeMap;
use std::sync::Arc;

use egui::Ui;
use egui_plot::{AxisHints, Corner, GridInput, GridMark, Legend, Line, Plot, VLine};

use super::marks::TRACE;
use super::painter::ACCENT;
use super::trace::Trace;
use crate::{Measurements, Value};

const MAX_FRAMES: usize = 4000;
/// The most rows that are plotted, of a table with a row for each region.
const MAX_ROWS: usize = 8;
/// A wide table keeps fewer frames, so that it has no more numbers than this.
const MAX_NUMBERS: usize = 1 << 22;
/// A table with this column is a classifier's. Its other columns are plotted together, by name.
const BEST: &str = "best";
const MAX_CLASSES: usize = 6;

/// The numbers of one frame's table, row after row. Any other cell is NaN.
struct Numbers {
    columns: Arc<[String]>,
    cells: Vec<f64>,
}

impl Numbers {
    /// `guess` is the column's place in the latest table.
    fn get(&self, row: usize, column: &str, guess: usize) -> Option<f64> {
        let place = Some(guess).filter(|place| self.columns.get(*place).is_some_and(|name| name == column));
        let place = place.or_else(|| self.columns.iter().position(|name| name == column))?;
        self.cells.get(row * self.columns.len() + place).copied().filter(|value| value.is_finite())
    }
}

/// What one output has measured. A frame that comes again replaces itself.
#[derive(Default)]
pub(super) struct Series {
    frames: BTreeMap<u64, Numbers>,
    /// The latest table that had a row.
    latest: Option<Measurements>,
    columns: Arc<[String]>,
    column: Option<String>,
}

impl Series {
    pub fn add(&mut self, frame: u64, table: &Measurements) {
        if *self.columns != *table.columns() {
            self.columns = table.columns().into();
        }
        let number = |cell: &Value| if let Value::Number(number) = cell { *number } else { f64::NAN };
        let cells = Vec::from_iter(table.rows().take(MAX_ROWS).flatten().map(number));
        let most = MAX_FRAMES.min(MAX_NUMBERS / cells.len().max(1)).max(2);
        if let Some(row) = table.rows().next() {
            let latest = self.latest.insert(Measurements::new(table.columns().to_vec()));
            drop(latest.push(row.to_vec()));
        }
        self.frames.insert(frame, Numbers { columns: self.columns.clone(), cells });
        while self.frames.len() > most {
            // After a seek back, the new frame is at the start.
            let is_early = self.frames.keys().nth(most / 2).is_some_and(|middle| frame < *middle);
            drop(if is_early { self.frames.pop_last() } else { self.frames.pop_first() });
        }
    }

    pub fn clear(&mut self) {
        (self.frames, self.latest) = Default::default();
    }

    /// The columns that had a number in the latest table, each with that.
    fn latest_numbers(&self) -> Vec<(&str, f64)> {
        let cells = self.latest.iter().flat_map(|table| table.columns().iter().zip(table.rows().flatten()));
        let number = |(column, cell): (_, &Value)| match cell {
            Value::Number(number) => Some((String::as_str(column), *number)),
            _ => None,
        };
        cells.filter_map(number).collect()
    }

    fn line(&self, row: usize, column: &str) -> Line<'static> {
        let guess = self.columns.iter().position(|name| name == column).unwrap_or(0);
        let point =
            |(frame, numbers): (&u64, &Numbers)| Some([*frame as f64, numbers.get(row, column, guess)?]);
        Line::new(column, self.frames.iter().filter_map(point).collect::<Vec<_>>())
    }

    pub fn show(&mut self, ui: &mut Ui, name: &str, now: u64) {
        let (plot, lines) = match self.latest.as_ref().and_then(|table| table.get(0, BEST)) {
            Some(Value::Text(best)) => {
                ui.horizontal(|ui| (ui.strong(name), ui.label(best)));
                (low_plot(name).legend(Legend::default().position(Corner::LeftTop)), self.lines_of_classes())
            }
            _ => (low_plot(name), self.lines_of_chosen_column(ui, name)),
        };
        plot.show(ui, |plot| {
            lines.into_iter().for_each(|line| plot.line(line));
            plot.vline(VLine::new("", now as f64).color(egui::Color32::from_gray(170)));
        });
    }

    /// A line for each of the classes that score highest now. A class keeps its color.
    fn lines_of_classes(&self) -> Vec<Line<'static>> {
        let mut classes = Vec::from_iter(self.latest_numbers().into_iter().enumerate());
        classes.sort_by(|(_, (_, a)), (_, (_, b))| b.total_cmp(a));
        let line = |(class, (name, _)): (usize, (&str, f64))| {
            let color = colorous::TABLEAU10[class % colorous::TABLEAU10.len()];
            self.line(0, name).color(egui::Color32::from_rgb(color.r, color.g, color.b)).width(2.0)
        };
        classes.into_iter().take(MAX_CLASSES).map(line).collect()
    }

    /// Lets the user choose a column, and gives a line for each of its rows.
    fn lines_of_chosen_column(&mut self, ui: &mut Ui, name: &str) -> Vec<Line<'static>> {
        let columns = Vec::from_iter(self.latest_numbers().into_iter().map(|(column, _)| column.to_string()));
        let usual = ["mean", "area", "x"]
            .iter()
            .find_map(|start| columns.iter().find(|column| column.starts_with(start)))
            .or(columns.first());
        let mut column = self.column.clone().or(usual.cloned()).unwrap_or_default();
        ui.horizontal(|ui| {
            ui.strong(name);
            egui::ComboBox::from_id_salt(name).selected_text(&column).show_ui(ui, |ui| {
                for choice in &columns {
                    if ui.selectable_value(&mut column, choice.clone(), choice).clicked() {
                        self.column = Some(column.clone());
                    }
                }
            });
        });
        let styled =
            |row: usize, line: Line<'static>| if row == 0 { line.color(ACCENT).width(2.0) } else { line };
        (0..MAX_ROWS).map(|row| styled(row, self.line(row, &column))).collect()
    }
}

/// Plots a waveform's latest samples against their time in seconds.
pub(super) fn show_trace(ui: &mut Ui, name: &str, trace: &Trace) {
    ui.horizontal(|ui| (ui.strong(name), ui.weak(&trace.unit)));
    // The plot can be zoomed, so it gets more detail than its width shows at first.
    let ([start, end], line) = (trace.span(), trace.line(8.0 * ui.available_width()));
    let plot = low_plot(name).include_x(start).include_x(end).set_margin_fraction(egui::vec2(0.0, 0.05));
    plot.show(ui, |plot| plot.line(Line::new(name, line).color(TRACE).width(1.0)));
}

fn low_plot(name: &str) -> Plot<'_> {
    // The usual spacing leaves a plot this low with no numbers.
    let values = AxisHints::new_y().label_spacing(12.0..=16.0).min_thickness(36.0);
    // The usual format would print a step of 0.5 without its decimal.
    let values = values.formatter(|mark, _| tick_label(mark));
    let plot = Plot::new(name).allow_scroll(false).grid_color(egui::Color32::from_gray(70));
    plot.custom_y_axes(vec![values]).y_grid_spacer(round_steps)
}

/// A mark's value, with as many decimals as its step has.
fn tick_label(mark: GridMark) -> String {
    let decimals = (-mark.step_size.log10() - 1e-9).ceil().clamp(0.0, 15.0) as usize;
    format!("{:.decimals$}", mark.value + 0.0)
}

/// Two to five marks, at multiples of 1, 2 or 5 times a power of ten.
fn round_steps(GridInput { bounds: (least, most), .. }: GridInput) -> Vec<GridMark> {
    let finest = (most - least) / 5.0;
    let steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * 10f64.powf(finest.log10().floor()));
    let Some(step_size) = steps.into_iter().find(|step| step.is_normal() && *step >= finest) else {
        return Vec::new();
    };
    let marks = (0..6).map(|count| GridMark {
        value: ((least / step_size).ceil() + f64::from(count)) * step_size,
        step_size,
    });
    marks.filter(|mark| mark.value <= most).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighboring_marks_have_different_labels() {
        let label = |value, step_size| tick_label(GridMark { value, step_size });
        assert_eq!([label(0.5, 0.5), label(-0.0, 0.1), label(0.06, 0.02)], ["0.5", "0.0", "0.06"]);
        assert_eq!(label(12345.0, 5.0), "12345");
    }

    #[test]
    fn a_full_plot_keeps_the_newest_frames_also_after_a_seek_back() {
        let (mut series, most) = (Series::default(), MAX_FRAMES as u64);
        (0..most + 100).chain(0..10).for_each(|frame| series.add(frame, &Measurements::new(["mean"])));
        assert!(series.frames.keys().copied().eq((0..10).chain(100..most + 90)));
    }
}
