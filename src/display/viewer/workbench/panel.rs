//! The panel beside the views: their layers, and each node's controls.

use egui::{Align, Layout, Ui};

use super::state::Workbench;
use crate::Layer;
use crate::display::viewer::layers_panel;
use crate::display::viewer::scene::Scene;

impl Workbench {
    pub(super) fn panel(&mut self, ui: &mut Ui, scene: &mut Scene) {
        ui.add_space(6.0);
        ui.strong(if scene.views.len() > 1 { format!("View {}", self.selected + 1) } else { "View".into() });
        layers_panel::show(ui, scene, &mut self.selected);
        let mut changed = None;
        for node in &mut self.nodes {
            let counts = &self.report.1.nodes[node.id.index];
            ui.separator();
            ui.horizontal(|ui| {
                ui.strong(&node.name).on_hover_text(node.info.help());
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let (view, tap) = (
                        &mut scene.views[self.selected],
                        scene
                            .taps
                            .iter()
                            .filter(|tap| tap.port.node == node.id)
                            .min_by_key(|tap| !tap.has_images()),
                    );
                    let is_shown = view
                        .layers
                        .iter()
                        .any(|layer| layer.source.is_some_and(|source| source.node == node.id));
                    if let Some(tap) =
                        tap.filter(|_| ui.add(egui::Button::new("Show").selected(is_shown)).clicked())
                    {
                        (view.layers, view.title) = (vec![Layer::of(tap.port)], String::new());
                    }
                    let each = counts.cpu_time.div_f64(counts.frames_out.max(counts.frames_in).max(1) as f64)
                        + counts.gpu_time_per_frame.unwrap_or_default();
                    ui.weak(format!("{:.1} ms", each.as_secs_f64() * 1e3))
                        .on_hover_text("For each frame, on the CPU and the GPU");
                });
            });
            changed = node.show(ui, &self.handle).map(|outcome| (node.id, outcome)).or(changed);
        }
        if let Some((node, outcome)) = changed {
            self.plots.iter_mut().for_each(|(_, series)| series.clear());
            self.settle(Some(node), outcome);
        }
    }
}
