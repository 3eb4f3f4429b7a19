//! The control for a point, or for a short list of numbers.

use egui::{DragValue, Ui};

use crate::{ParameterInfo, ParameterKind, Value};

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
    ui.vertical(|ui| {
        for row in changed.chunks_mut(NUMBERS_IN_A_ROW) {
            ui.horizontal(|ui| {
                for (item, axis) in row.iter_mut().zip(["x ", "y ", "z ", ""]) {
                    let Value::Number(number) = item else { continue };
                    // Whole numbers move in whole steps, because the node may take no others.
                    let speed = if number.fract() == 0.0 { 1.0 } else { (number.abs() / 100.0).max(1e-3) };
                    let field = DragValue::new(number).speed(speed).update_while_editing(false);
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

/// Reads a list as [`Value`] prints it: commas part the items, and semicolons part rows.
/// Between numbers, spaces do for commas.
pub(super) fn parse(text: &str) -> Value {
    let items =
        |text: &str| match text.split_whitespace().map(|word| word.parse().map(Value::Number)).collect() {
            Ok(numbers) => numbers,
            Err(_) => vec![Value::from(text.trim())],
        };
    let row = |text: &str| Value::List(text.split(',').flat_map(items).collect());
    match text.contains(';') {
        true => Value::List(text.split(';').filter(|text| !text.trim().is_empty()).map(row).collect()),
        false => row(text),
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn typed_text_becomes_numbers_names_and_rows() {
        assert_eq!(parse(" 1.5  -2,3 "), Value::from([1.5, -2.0, 3.0]));
        assert_eq!(parse("left ventricle, #ff0000,"), Value::from(["left ventricle", "#ff0000"]));
        assert_eq!(parse("1 2; 3 4"), Value::from([[1, 2], [3, 4]]));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]

        #[test]
        fn a_printed_list_is_read_back(rows in vec(vec(-1e9..1e9, 1..5), 1..4), any_text: String) {
            for list in [Value::from(rows[0].clone()), Value::from(rows)] {
                prop_assert_eq!(parse(&list.to_string()), list);
            }
            prop_assert!(matches!(parse(&any_text), Value::List(_)));
        }
    }
}
