//! Screenshots, recordings and saved pipelines.

use super::state::Workbench;
use crate::Result;
use crate::display::viewer::capture::Capture;
use crate::display::viewer::controls::NodeControls;
use crate::display::viewer::options::Tuned;
use crate::display::viewer::scene::Scene;
use crate::output::unused_name;

impl Workbench {
    fn announce(&mut self, written: Result<std::path::PathBuf>) {
        let outcome = written.map(|path| {
            self.news = format!("Saved {}", path.display());
            crate::notice(format_args!("saved `{}`", path.display()));
        });
        self.settle(None, outcome);
    }

    pub fn stop_recording(&mut self) {
        if let Some(recording) = self.recording.take() {
            self.announce(recording.finish());
        }
    }

    fn capture(&self, scene: &mut Scene, extension: &str) -> Result<Capture> {
        let mut capture =
            Capture::start(&self.gpu, self.views_size, unused_name(&self.options.folder, extension))?;
        capture.add(scene).map(|()| capture)
    }

    pub(super) fn toggle_recording(&mut self, scene: &mut Scene) {
        if self.recording.is_some() {
            return self.stop_recording();
        }
        let outcome = self.capture(scene, "mp4").map(|capture| self.recording = Some(capture));
        self.settle(None, outcome);
    }

    pub(super) fn save(&mut self, scene: &Scene) {
        let Some(save) = &self.save else { return };
        let (path, parameters): (_, Vec<_>) = (
            unused_name(&self.options.folder, "toml"),
            self.nodes.iter().flat_map(NodeControls::changes).collect(),
        );
        self.announce(save(&path, &Tuned { parameters: &parameters, views: &scene.views }).map(|()| path));
    }

    pub(super) fn screenshot(&mut self, scene: &mut Scene) {
        self.announce(self.capture(scene, "png").and_then(Capture::finish));
    }
}
