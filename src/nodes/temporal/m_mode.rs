use super::trace;
use crate::frame::{Region, Scale, Unit};
use crate::graph::State;
use crate::nodes::geometry::warp::{self, Interpolation};
use crate::nodes::toolkit::{Border, checks};
use crate::{Description, Error, FilterPorts, Geometry, Image, Plan, Process, Result, node};

node! {
    /// Shows the pixels along a line as time passes.
    ///
    /// Each frame adds a column on the right, with the line's start at the top. The samples are about a pixel
    /// apart, interpolated linearly, and include both ends. Columns before the first frame are 0. As x is time,
    /// the result has no spacing; if the input has one, its region and the metadata field `RowSpacing` give the
    /// millimetres between rows. Moving the line starts the picture afresh; while paused, it is drawn again from the latest frames.
    ///
    /// ```
    /// let through_the_valve = cineflow::MMode::new([160.0, 20.0], [175.0, 300.0]).frames(200);
    /// ```
    #[step("m-mode", example = "m-mode:x1=205,y1=20,x2=230,y2=280,frames=200")]
    pub struct MMode {
        /// The column where the line starts; else the middle one.
        x1: f64 => unit("pixels").range(0.0, 65535.0),
        /// The row where it starts.
        y1: f64 = 0.0 => unit("pixels").range(0.0, 65535.0),
        /// The column where it ends; else where it starts.
        x2: f64 => unit("pixels").range(0.0, 65535.0),
        /// The row where it ends; else the last.
        y2: f64 => unit("pixels").range(0.0, 65535.0),
        /// How many frames are shown, which is the result's width.
        pub frames: u32 = 256 => unit("frames").range(1.0, 8192.0),
    }
}

impl MMode {
    /// Samples the line between two positions, each given as column and row.
    pub fn new([x1, y1]: [f64; 2], [x2, y2]: [f64; 2]) -> Self {
        Self::default().x1(x1).y1(y1).x2(x2).y2(y2)
    }
}

impl Process for MMode {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        checks::flat(plan, ports.input)?;
        let spec = plan.spec(ports.input)?;
        let (right, bottom) = ((spec.width() - 1) as f64, (spec.height() - 1) as f64);
        let x1 = self.x1.unwrap_or((spec.width() / 2) as f64);
        let (x2, y2) = (self.x2.unwrap_or(x1), self.y2.unwrap_or(bottom));
        let ends = [("x1", x1, right), ("y1", self.y1, bottom), ("x2", x2, right), ("y2", y2, bottom)];
        if let Some((name, value, most)) = ends.into_iter().find(|(_, value, most)| value > most) {
            return Err(Error::parameter(
                name,
                value,
                format!("a number from 0 to {most}, as the image is {spec}"),
            ));
        }
        let steps = (x2 - x1).hypot(y2 - self.y1).round();
        let [dx, dy] = [x2 - x1, y2 - self.y1].map(|distance| distance / steps.max(1.0));
        let column = spec.with_size(1, steps as usize + 1).with_geometry(Geometry::default());
        let matrix = [[0.0, dx, 0.0, x1], [0.0, dy, 0.0, self.y1], [0.0, 0.0, 1.0, 0.0]];
        let kernel = warp::kernel(plan, ports.input, &column, matrix, Interpolation::Linear, Border::Repeat)?;
        let newest = plan.temporary(column, kernel)?;
        let state = State::zeros(column.with_size(self.frames as usize, column.height()))
            .lasting(u64::from(self.frames) - 1)
            .tied_to([x1, self.y1, x2, y2]);
        let trace = trace::scroll(plan, state, newest)?;
        let (first, last) = ([x1.min(x2), self.y1.min(y2)], [x1.max(x2), self.y1.max(y2)]);
        let Some([x, y, _]) = spec.geometry().spacing_within(first, last) else {
            return plan.send(ports.output, trace);
        };
        let row_spacing = (dx * x).hypot(dy * y);
        plan.annotate("RowSpacing", row_spacing);
        let down = Scale { zero: Some(0.0), ..Scale::new(Unit::Millimetres, row_spacing) };
        let whole =
            Region::new([0.0; 2], [f64::from(self.frames) - 1.0, steps], [Scale::new(Unit::None, 1.0), down]);
        plan.send(
            ports.output,
            trace.viewed(trace.spec().with_geometry(Geometry::default().with_regions(&[whole]))),
        )
    }
}
