//! The controls of the selected view.

use egui::{ComboBox, DragValue, Slider, Ui};

use super::controls::FIELD_WIDTH;
use super::picture::LABEL_OPACITY;
use super::scene::Scene;
use crate::display::Panes;
use crate::frame::color_table;
use crate::graph::ParameterType;
use crate::nodes::Rendering;
use crate::{Labels, Layer, Mesh};

pub(super) fn show(ui: &mut Ui, scene: &mut Scene, selected: &mut usize) {
    let (taps, mut layers) = (scene.taps.clone(), scene.views[*selected].layers.clone());
    let (count, mut removed) = (layers.len(), None);
    for (index, layer) in layers.iter_mut().enumerate() {
        ui.push_id(index, |ui| {
            egui::Grid::new("layer").num_columns(2).min_col_width(76.0).show(ui, |ui| {
                ui.label(format!("layer {}", index + 1));
                ui.horizontal(|ui| {
                    ComboBox::from_id_salt("source")
                        .width(FIELD_WIDTH)
                        .selected_text(scene.tap(layer).map_or("text", |tap| &tap.name))
                        .show_ui(ui, |ui| {
                            taps.iter()
                                .filter(|tap| ui.selectable_label(false, &tap.name).clicked())
                                .for_each(|tap| *layer = Layer::of(tap.port));
                        });
                    removed = removed
                        .or((count > 1 && ui.small_button("×").on_hover_text("Remove the layer").clicked())
                            .then_some(index));
                });
                ui.end_row();
                look(ui, layer, index > 0, scene);
            });
        });
    }
    removed.map(|index| layers.remove(index));
    ui.horizontal(|ui| {
        ui.menu_button("Add layer", |ui| {
            layers.extend(
                taps.iter().filter(|tap| ui.button(&tap.name).clicked()).map(|tap| Layer::of(tap.port)),
            )
        });
        scene.views[*selected].layers = layers;
        if scene.has_room_for_a_view() && ui.button("Add view").clicked() {
            scene.views.push(scene.views[*selected].clone().title(""));
            *selected = scene.views.len() - 1;
        }
        if scene.views.len() > 1 && ui.button("Close view").clicked() {
            drop(scene.views.remove(*selected));
            (*selected, scene.caliper) = (selected.saturating_sub(1), None);
        }
    });
    if scene.volume(*selected).is_some() {
        let panes = &mut scene.views[*selected].panes;
        ui.horizontal(|ui| {
            ui.label("panes");
            Panes::NAMED.into_iter().for_each(|(name, choice)| _ = ui.selectable_value(panes, choice, name));
        });
    }
    if scene.views.len() > 1 {
        ui.checkbox(&mut scene.is_linked, "Zoom all views together");
    }
}

fn look(ui: &mut Ui, layer: &mut Layer, is_on_top: bool, scene: &Scene) {
    let channels =
        scene.frame(layer).and_then(|(frame, _)| frame.image()).map(|image| image.spec().channels());
    if let Some([least, most]) = layer.range {
        let (mut window, mut level) = (most - least, least.midpoint(most));
        ui.label("window, level");
        ui.horizontal(|ui| {
            let speed = window.abs() / 200.0;
            if ui.add(DragValue::new(&mut window).speed(speed)).changed()
                | ui.add(DragValue::new(&mut level).speed(speed)).changed()
                && window != 0.0
            {
                *layer = layer.clone().window_level(window, level);
            }
            if ui.small_button("Fit").clicked() {
                layer.range = None;
            }
        });
        ui.end_row();
    }
    if layer.range.is_some() && channels.is_some_and(|channels| channels < 3) {
        ui.label("colormap");
        ComboBox::from_id_salt("colormap")
            .width(FIELD_WIDTH)
            .selected_text(layer.colormap.as_deref().unwrap_or("gray"))
            .show_ui(ui, |ui| {
                color_table::names()
                    .for_each(|name| _ = ui.selectable_value(&mut layer.colormap, Some(name.into()), name));
            });
        ui.end_row();
    }
    if layer.range.is_some() && scene.voxels(layer).is_some() {
        ui.label("in 3D");
        ui.horizontal(|ui| {
            for choice in [Rendering::Blend, Rendering::Maximum, Rendering::Surface] {
                let is_chosen = layer.rendering.unwrap_or(Rendering::Blend) == choice;
                if ui.selectable_label(is_chosen, choice.to_value().to_string()).clicked() {
                    layer.rendering = Some(choice);
                }
            }
        });
        ui.end_row();
    }
    if (is_on_top && channels.is_some()) || scene.is::<Mesh>(layer) {
        let mut opacity =
            layer.opacity.unwrap_or(if scene.is::<Labels>(layer) { LABEL_OPACITY } else { 1.0 });
        ui.label("opacity");
        if ui.add(Slider::new(&mut opacity, 0.0..=1.0)).changed() {
            layer.opacity = Some(opacity);
        }
        ui.end_row();
    }
}
