//! What is drawn over the layers: text, the scale bar, the color bar, waveforms and the caliper.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, pos2, vec2};

use super::picture::table;
use super::trace::Trace;
use crate::frame::{Payload, Stamp};
use crate::{Frame, Kind, Layer, Measurements, Value};

pub(super) const INK: Color32 = Color32::from_gray(235);
pub(super) const TRACE: Color32 = Color32::from_rgb(80, 220, 130);
const CALIPER: Color32 = Color32::from_rgb(255, 214, 64);
pub(super) const MARGIN: f32 = 10.0;

/// Writes a number to four digits, without trailing zeros.
pub(super) fn short(value: f64) -> String {
    let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    match value.abs() {
        size if size < 1e9 && value.fract() == 0.0 => format!("{}", value + 0.0),
        1e-4..1e9 => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}

/// Draws text on a dark patch, so that it can be read over any picture.
pub(super) fn label(painter: &Painter, at: Pos2, anchor: Align2, text: &str, color: Color32) -> Rect {
    let galley = painter.layout_no_wrap(text.into(), FontId::proportional(13.0), color);
    let rect = anchor.anchor_size(at, galley.size());
    painter.rect_filled(rect.expand2(vec2(4.0, 2.0)), 3.0, Color32::from_black_alpha(150));
    painter.galley(rect.min, galley, color);
    rect
}

/// A layer's text, or the first rows of its measurements.
pub(super) fn text_of(
    layer: &Layer,
    own: Option<&Frame<Payload>>,
    picture: Option<&Frame<Payload>>,
    stamp: Stamp,
) -> String {
    if let Some(table) = own.and_then(|frame| Measurements::from_payload(frame)) {
        let cell = |(name, value): (&String, &Value)| match value {
            Value::Number(number) => format!("{name} {}", short(*number)),
            other => format!("{name} {other}"),
        };
        let between = if table.rows().len() == 1 { "\n" } else { "   " };
        return table
            .rows()
            .take(8)
            .map(|row| table.columns().iter().zip(row).map(cell).collect::<Vec<_>>().join(between))
            .collect::<Vec<_>>()
            .join("\n");
    }
    let fill = |part: &str| {
        let Some((before, name)) = part.strip_suffix('}').and_then(|part| part.rsplit_once('{')) else {
            return part.into();
        };
        match name {
            "frame" => format!("{before}{}", stamp.index()),
            "time" => match stamp.known_time() {
                Some(time) => format!("{before}{:.3} s", time.as_secs_f64()),
                None => format!("{before}unknown"),
            },
            _ => picture
                .and_then(|frame| frame.metadata().get(name))
                .map_or(part.into(), |value| format!("{before}{value}")),
        }
    };
    layer.text.split_inclusive('}').map(fill).collect()
}

/// Draws a bar of a round length. `scale` is the points that one `unit` takes.
pub(super) fn scale_bar(painter: &Painter, view: Rect, scale: f32, unit: &str) {
    let most = f64::from((view.width() / 4.0).min(140.0) / scale);
    let power = 10f64.powf(most.log10().floor());
    let length = [5.0, 2.0].into_iter().find(|digit| digit * power <= most).unwrap_or(1.0) * power;
    let start = view.left_bottom() + vec2(MARGIN, -MARGIN);
    let end = start + vec2(length as f32 * scale, 0.0);
    for stroke in [Stroke::new(4.0, Color32::from_black_alpha(150)), Stroke::new(1.5, INK)] {
        painter.line(vec![start - vec2(0.0, 5.0), start, end, end - vec2(0.0, 5.0)], stroke);
    }
    label(painter, start + vec2(4.0, -10.0), Align2::LEFT_BOTTOM, &format!("{} {unit}", short(length)), INK);
}

/// Where the frame's `extremes` lie beyond the ends, those say so.
pub(super) fn color_bar(
    painter: &Painter,
    view: Rect,
    layer: &Layer,
    is_inverted: bool,
    extremes: Option<[f64; 2]>,
) {
    let (Some([least, most]), Ok(table)) = (layer.range, table(layer)) else { return };
    let bar = Rect::from_center_size(
        pos2(view.right() - MARGIN - 4.0, view.center().y),
        vec2(8.0, (view.height() / 3.0).min(200.0)),
    );
    let mut mesh = egui::Mesh::default();
    for (entry, word) in table.0.read::<u32>().iter().flat_map(|words| words.iter().enumerate()) {
        let ([red, green, blue, _], step) = (word.to_le_bytes(), bar.height() / 256.0);
        let top = bar.top() + step * if is_inverted { entry } else { 255 - entry } as f32;
        mesh.add_colored_rect(
            Rect::from_x_y_ranges(bar.x_range(), top..=top + step),
            Color32::from_rgb(red, green, blue),
        );
    }
    painter.add(mesh);
    painter.rect_stroke(bar, 0.0, Stroke::new(1.0, Color32::from_gray(110)), egui::StrokeKind::Outside);
    let [lowest, highest] = extremes.unwrap_or([least, most]);
    let end = |end: f64, extreme: f64, excess: f64| match excess > (most - least) / 510.0 {
        true => format!("{} clipped to {}", short(extreme), short(end)),
        false => short(end),
    };
    label(
        painter,
        bar.right_top() - vec2(0.0, 6.0),
        Align2::RIGHT_BOTTOM,
        &end(most, highest, highest - most),
        INK,
    );
    label(
        painter,
        bar.right_bottom() + vec2(0.0, 6.0),
        Align2::RIGHT_TOP,
        &end(least, lowest, least - lowest),
        INK,
    );
}

/// Draws a waveform so that its least and greatest samples span the `strip`.
pub(super) fn trace(painter: &Painter, strip: Rect, trace: &Trace, color: Color32) {
    let ([start, end], line) = (trace.span(), trace.line(strip.width() * painter.pixels_per_point()));
    let [least, most] =
        [f64::min, f64::max].map(|pick| line.iter().map(|[_, value]| *value).fold(f64::NAN, pick));
    let place = |[time, value]: [f64; 2]| {
        let depth = if least < most { (most - value) / (most - least) } else { 0.5 };
        strip.lerp_inside([((time - start) / (end - start)) as f32, depth as f32])
    };
    // Each segment is drawn alone, because the joints of sharp peaks would overshoot. It is a path,
    // because egui shortens level segments to whole pixels, which would leave gaps.
    for pair in line.windows(2) {
        painter.line(vec![place(pair[0]), place(pair[1])], Stroke::new(1.5, color));
    }
}

pub(super) fn caliper(painter: &Painter, ends: [Pos2; 2], reading: &str) {
    painter.extend(egui::Shape::dashed_line(&ends, Stroke::new(1.0, CALIPER), 4.0, 3.0));
    for (end, arm) in ends.into_iter().flat_map(|end| [(end, vec2(5.0, 0.0)), (end, vec2(0.0, 5.0))]) {
        painter.line_segment([end - arm, end + arm], Stroke::new(1.5, CALIPER));
    }
    label(painter, ends[1] + vec2(12.0, -8.0), Align2::LEFT_BOTTOM, reading, CALIPER);
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn text_shows_only_a_known_time() {
        let (layer, time) = (Layer::text("Time: {time}"), Duration::from_millis(1500));
        let text = |is_timed| text_of(&layer, None, None, Stamp { time, is_timed, ..Stamp::default() });
        assert_eq!([text(true), text(false)], ["Time: 1.500 s", "Time: unknown"]);
    }
}
