//! Play, pause, step and the timeline.

use egui::{Align, Layout, Slider, Ui};

use crate::Handle;
use crate::frame::Stamp;

/// A longer recording gets no timeline: it is a simulation, whose length means nothing to a person.
const MAX_TIMELINE: u64 = 1 << 31;

pub(super) struct Transport {
    handle: Handle,
    /// The number of frames, unless the source is live.
    length: Option<u64>,
    /// The frame that is shown, or that was sought last and is on its way.
    pub position: u64,
    time: Option<f64>,
    /// Whether the recording has ended, and does not loop.
    is_last: bool,
    /// Whether a frame has come again, in a loop.
    has_looped: bool,
}

impl Transport {
    pub fn new(handle: Handle, length: Option<u64>) -> Self {
        Self {
            handle,
            length: length.filter(|length| *length > 0),
            position: 0,
            time: None,
            is_last: false,
            has_looped: false,
        }
    }

    /// The frame's place in the recording. A stamp's index keeps counting through loops.
    pub fn place_of(&self, stamp: Stamp) -> u64 {
        stamp.index() % self.length.unwrap_or(u64::MAX)
    }

    pub fn follow(&mut self, stamp: Stamp) {
        if stamp.epoch() == self.handle.epoch() {
            (self.position, self.time) =
                (self.place_of(stamp), stamp.known_time().map(|time| time.as_secs_f64()));
            self.is_last = Some(stamp.index() + 1) == self.length;
            self.has_looped |= self.position != stamp.index();
        }
    }

    /// Whether there is only one frame, and so nothing to play.
    pub fn is_still(&self) -> bool {
        self.length == Some(1) && !self.has_looped
    }

    fn is_playing(&self) -> bool {
        !(self.handle.is_paused() || (self.is_last && self.handle.is_at_end()))
    }

    pub fn toggle(&mut self) {
        if self.is_playing() {
            return self.handle.pause();
        }
        if self.is_last && self.handle.is_at_end() {
            self.go_to(0);
        }
        self.handle.resume();
    }

    pub fn go_to(&mut self, frame: u64) {
        self.handle.pause();
        if let Some(frame) =
            self.length.map(|length| frame.min(length - 1)).filter(|frame| self.handle.seek(*frame).is_ok())
        {
            (self.position, self.is_last) = (frame, false);
        }
    }

    pub fn step_back(&mut self) {
        self.go_to(self.position.saturating_sub(1));
    }

    /// Stepping on, unlike a seek, keeps what nodes remember.
    pub fn step(&self) {
        self.handle.step();
    }

    pub fn show(&mut self, ui: &mut Ui) {
        if ui
            .add_sized([54.0, 20.0], egui::Button::new(if self.is_playing() { "Pause" } else { "Play" }))
            .on_hover_text("Space")
            .clicked()
        {
            self.toggle();
        }
        if ui
            .add_enabled(self.length.is_some(), egui::Button::new("‹"))
            .on_hover_text("One frame back (left arrow)")
            .clicked()
        {
            self.step_back();
        }
        if ui.button("›").on_hover_text("One frame on (right arrow)").clicked() {
            self.step();
        }
        if self.length == Some(1) {
            return;
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let last = self.length.filter(|length| *length < MAX_TIMELINE).map(|length| length - 1);
            let place = last.map_or(self.position.to_string(), |last| {
                format!("{:1$} / {last}", self.position, last.to_string().len())
            });
            ui.monospace(self.time.map_or(place.clone(), |time| format!("{place} {:9.3} s", time % 1e5)));
            if let Some(last) = last {
                let mut position = self.position;
                ui.spacing_mut().slider_width = (ui.available_width() - 8.0).max(20.0);
                if ui.add(Slider::new(&mut position, 0..=last).show_value(false).smart_aim(false)).changed() {
                    self.go_to(position);
                }
            }
        });
    }
}
