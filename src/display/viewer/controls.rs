//! A control for each parameter of each node, made from its description.

use egui::{ComboBox, Slider, SliderClamping, TextEdit, Ui};

use super::list_control;
use super::watch::NamedFile;
use crate::graph::{NodeId, NodeInfo, ParameterInfo, ParameterKind};
use crate::{Graph, Handle, Result, Value};

pub(super) const FIELD_WIDTH: f32 = 150.0;

pub(super) struct NodeControls {
    pub id: NodeId,
    pub name: String,
    pub info: NodeInfo,
    /// For each parameter, its value and what is being typed for it.
    values: Vec<(Value, Option<String>)>,
}

impl NodeControls {
    pub fn of(graph: &Graph) -> Vec<Self> {
        let values = |info: &NodeInfo| {
            info.parameters().iter().map(|parameter| (parameter.initial().clone(), None)).collect()
        };
        graph
            .nodes()
            .map(|(id, name, info)| Self { id, name: name.into(), info: info.clone(), values: values(info) })
            .collect()
    }

    fn all(&self) -> impl Iterator<Item = (&ParameterInfo, &Value)> {
        self.info.parameters().iter().zip(self.values.iter().map(|(value, _)| value))
    }

    pub fn changes(&self) -> impl Iterator<Item = (NodeId, String, Value)> {
        self.all()
            .filter(|(parameter, value)| parameter.initial() != *value)
            .map(|(parameter, value)| (self.id, parameter.name().into(), value.clone()))
    }

    /// Each parameter that names a file, and that file.
    pub fn files(&self) -> impl Iterator<Item = NamedFile> {
        let files = self
            .all()
            .filter(|(parameter, value)| parameter.kind() == ParameterKind::Path && **value != Value::Unset);
        files.map(|(parameter, value)| (self.id, parameter.name().into(), value.to_string()))
    }

    /// Shows the controls, and gives the outcome of a change, if the user made one.
    pub fn show(&mut self, ui: &mut Ui, handle: &Handle) -> Option<Result<()>> {
        let mut outcome = None;
        let (grid, name) =
            (egui::Grid::new("parameters").num_columns(2).min_col_width(76.0), self.name.clone());
        let rows = |ui: &mut Ui| {
            for (parameter, (value, typed)) in self.info.parameters().iter().zip(&mut self.values) {
                ui.label(parameter.name()).on_hover_text(format!(
                    "{}\nTakes {}.",
                    parameter.help(),
                    parameter.expected()
                ));
                if let Some(new) =
                    ui.horizontal(|ui| control(ui, parameter, value, typed)).inner.filter(|new| new != value)
                {
                    outcome = Some(handle.set_by_id(self.id, parameter.name(), &new).map(|()| *value = new));
                }
                ui.end_row();
            }
        };
        // Two nodes may have a parameter of one name, and each needs its own list of choices.
        ui.push_id(name, |ui| grid.show(ui, rows));
        outcome
    }
}

fn control(
    ui: &mut Ui,
    parameter: &ParameterInfo,
    value: &Value,
    typed: &mut Option<String>,
) -> Option<Value> {
    let new = match (parameter.kind(), value) {
        (ParameterKind::Flag, Value::Bool(flag)) if !parameter.is_optional() => {
            ui.checkbox(&mut { *flag }, "").changed().then_some(Value::Bool(!flag))
        }
        (ParameterKind::Flag, _) => {
            return choice(ui, parameter, value, [true, false].map(Value::Bool).into());
        }
        _ if !parameter.choices().is_empty() => {
            return choice(
                ui,
                parameter,
                value,
                parameter.choices().iter().map(|name| name.as_str().into()).collect(),
            );
        }
        (_, Value::Number(number)) => slider(ui, parameter, *number).map(Value::Number),
        (ParameterKind::Point | ParameterKind::List, Value::List(items)) if list_control::suits(items) => {
            list_control::show(ui, parameter, items)
        }
        _ => return field(ui, parameter, value, typed),
    };
    let is_cleared =
        parameter.is_optional() && ui.small_button("×").on_hover_text("Leave it to the node").clicked();
    if is_cleared { Some(Value::Unset) } else { new }
}

fn shown(value: &Value) -> String {
    if *value == Value::Unset { "auto".into() } else { value.to_string() }
}

fn choice(ui: &mut Ui, parameter: &ParameterInfo, value: &Value, choices: Vec<Value>) -> Option<Value> {
    let mut chosen = value.clone();
    ComboBox::from_id_salt(parameter.name()).width(FIELD_WIDTH).selected_text(shown(value)).show_ui(
        ui,
        |ui| {
            for choice in parameter.is_optional().then_some(Value::Unset).into_iter().chain(choices) {
                ui.selectable_value(&mut chosen, choice.clone(), shown(&choice));
            }
        },
    );
    Some(chosen)
}

/// A wide range would leave no room to tune in, so the slider covers only the part around the first
/// value. Any other can be typed.
fn slider(ui: &mut Ui, parameter: &ParameterInfo, mut number: f64) -> Option<f64> {
    let (least, most) = parameter
        .range()
        .unwrap_or((if parameter.kind() == ParameterKind::Whole { 0.0 } else { f64::MIN }, f64::MAX));
    let first = ui.data_mut(|data| *data.get_temp_mut_or(ui.scope_id().with(parameter.name()), number));
    let reach = if first == 0.0 { 255.0 } else { 4.0 * first.abs() };
    let near = if most - least <= 256.0 && most <= 4.0 * reach {
        least..=most
    } else {
        least.max(if first < 0.0 { -reach } else { 0.0 })..=most.min(reach)
    };
    let slider = Slider::new(&mut number, near).clamping(SliderClamping::Never).update_while_editing(false);
    let response = ui.add(if parameter.kind() == ParameterKind::Whole {
        slider.integer()
    } else {
        slider.max_decimals(4)
    });
    let is_changed =
        parameter.unit().into_iter().fold(response, |response, unit| response.on_hover_text(unit)).changed();
    is_changed.then_some(if parameter.is_odd { (number / 2.0).floor() * 2.0 + 1.0 } else { number })
}

/// A field for text, which takes effect on Enter, or when the user leaves it.
fn field(ui: &mut Ui, parameter: &ParameterInfo, value: &Value, typed: &mut Option<String>) -> Option<Value> {
    let mut text = typed
        .take()
        .unwrap_or_else(|| if *value == Value::Unset { String::new() } else { value.to_string() });
    let before = text.clone();
    let edit = if text.contains('\n') {
        TextEdit::multiline(&mut text).code_editor()
    } else {
        TextEdit::singleline(&mut text)
    };
    let response = ui.add(edit.hint_text("auto").desired_width(FIELD_WIDTH));
    if response.has_focus() {
        *typed = Some(text);
        return None;
    }
    let is_number = matches!(parameter.kind(), ParameterKind::Number | ParameterKind::Whole);
    let is_list = matches!(parameter.kind(), ParameterKind::List | ParameterKind::Point);
    (response.lost_focus() || text != before).then(|| match text.trim().parse() {
        _ if text.trim().is_empty() && is_list && !parameter.is_optional() => Value::List(Vec::new()),
        _ if text.trim().is_empty() => Value::Unset,
        Ok(number) if is_number => Value::Number(number),
        _ if is_list => list_control::typed(text),
        _ => Value::Text(text),
    })
}
