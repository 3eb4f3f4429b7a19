//! The control for a point, or for a short list of numbers.

use egui::{DragValue, Ui};

use crate::Value;
use crate::graph::{Numbers, ParameterInfo, ParameterKind, ParameterType};

/// A longer list is edited as text.
const MAX_NUMBERS: usize = 8;
const NUMBERS_IN_A_ROW: usize = 4;

/// Whether [`show`] can edit this list.
pub(super) fn suits(items: &[Value]) -> bool {
    (1..=MAX_NUMBERS).contains(&items.len()) && items.iter().all(|item| matches!(item, Value::Number(_)))
}

/// Shows each number for dragging or typing, and gives the list if the user changed it.
pub(super) fn show(ui: &mut Ui, parameter: &ParameterInfo, items: &[Value]) -> Option<Value> {
    let (mut changed, is_point) = (items.to_vec(), parameter.kind() == ParameterKind::Point);
    let (least, most) = parameter.range().unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
    ui.vertical(|ui| {
        for row in changed.chunks_mut(NUMBERS_IN_A_ROW) {
            ui.horizontal(|ui| {
                for (item, axis) in row.iter_mut().zip(["x ", "y ", "z ", ""]) {
                    let Value::Number(number) = item else { continue };
                    // Whole numbers move in whole steps, because the node may take no others.
                    let speed = if number.fract() == 0.0 { 1.0 } else { (number.abs() / 100.0).max(1e-3) };
                    let field =
                        DragValue::new(number).range(least..=most).speed(speed).update_while_editing(false);
                    let response = ui.add(field.prefix(if is_point { axis } else { "" }));
                    parameter
                        .unit()
                        .into_iter()
                        .fold(response, |response, unit| response.on_hover_text(unit));
                }
            });
        }
    });
    if !is_point && ui.small_button("+").on_hover_text("Add a number").clicked() {
        changed.extend(items.last().cloned());
    }
    if !is_point && items.len() > 1 && ui.small_button("-").on_hover_text("Remove the last number").clicked()
    {
        changed.pop();
    }
    (changed != items).then_some(Value::List(changed))
}

/// The list that the user typed. Text that is not plain numbers is left for the parameter's type to read.
pub(super) fn typed(text: String) -> Value {
    let text = Value::Text(text);
    Numbers::from_value(&text).map_or(text, |numbers| numbers.to_value())
}
