//! Plots of measurements against the frame's number, and of waveforms against time.

use std::collections::BTreeMap;

use egui::Ui;
use egui_plot::{AxisHints, GridInput, GridMark, Line, Plot, VLine};

use super::marks::TRACE;
use super::painter::ACCENT;
use super::trace::Trace;
use crate::{Measurements, Value};

const MAX_FRAMES: usize = 4000;
/// The most rows that are plotted, of a table with a row for each region.
const MAX_ROWS: usize = 8;

/// What one output has measured. A frame that comes again replaces itself.
#[derive(Default)]
pub(super) struct Series {
    frames: BTreeMap<u64, Measurements>,
    column: Option<String>,
}

impl Series {
    pub fn add(&mut self, frame: u64, table: &Measurements) {
        let mut kept = Measurements::new(table.columns().to_vec());
        table.rows().take(MAX_ROWS).for_each(|row| drop(kept.push(row.to_vec())));
        self.frames.insert(frame, kept);
        if self.frames.len() > MAX_FRAMES {
            // After a seek back, the new frame is at the start.
            let is_early = self.frames.keys().nth(MAX_FRAMES / 2).is_some_and(|middle| frame < *middle);
            drop(if is_early { self.frames.pop_last() } else { self.frames.pop_first() });
        }
    }

    pub fn clear(&mut self) {
        self.frames.clear();
    }

    pub fn show(&mut self, ui: &mut Ui, name: &str, now: u64) {
        let is_number =
            |table: &Measurements, column: &String| matches!(table.get(0, column), Some(Value::Number(_)));
        let latest = self.frames.values().rfind(|table| table.rows().len() > 0);
        let columns: Vec<String> = latest
            .iter()
            .flat_map(|table| table.columns().iter().filter(|column| is_number(table, column)))
            .cloned()
            .collect();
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
        low_plot(name).show(ui, |plot| {
            for row in 0..MAX_ROWS {
                let point = |(frame, table): (&u64, &Measurements)| {
                    Some([*frame as f64, table.number(row, &column).filter(|value| value.is_finite())?])
                };
                let line = Line::new(&column, self.frames.iter().filter_map(point).collect::<Vec<_>>());
                plot.line(if row == 0 { line.color(ACCENT).width(2.0) } else { line });
            }
            plot.vline(VLine::new("frame", now as f64).color(egui::Color32::from_gray(170)));
        });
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
