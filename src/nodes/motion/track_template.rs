use super::metric::Metric;
use crate::frame::Reindex;
use crate::gpu::Schedule;
use crate::graph::{State, Temporary};
use crate::nodes::toolkit::checks;
use crate::nodes::wgsl;
use crate::{
    DType, Description, Image, ImageSpec, Input, Kernel, Labels, Measurements, Output, Plan, Process, Result,
    Wgsl, node, ports,
};

/// The widest window. The costs always have room for it, so that another window compiles nothing.
const MAX_WINDOW: usize = 201;
/// A template lies in the corner of a square, so that few sizes compile. Its side is this times a power of two.
const LEAST_SQUARE: usize = 64;
/// The threads in a workgroup of `template_costs.wgsl`.
const COST_LANES: usize = 64;

ports! {
    /// The ports of [`TrackTemplate`].
    #[non_exhaustive]
    pub struct TrackPorts {
        /// The frames.
        input: Input<Image>,
        /// One row, with where the template is.
        output: Output<Measurements>,
        /// 1 under the template, and 0 elsewhere.
        region: Output<Labels>,
    }
}

node! {
    /// Follows a rectangle of the first frame through the later ones.
    ///
    /// In each frame of one channel, the template is sought around where it last was, and its place is refined
    /// between pixels. The row has `x` and `y` of its middle and the shifts `dx` and `dy` since the first frame,
    /// in pixels, and `dx_mm` and `dy_mm` if the spacing is known. `score` is the correlation for `ncc`, and
    /// else the mean absolute or squared difference. `region` labels the rectangle, for `overlay`. A seek, or
    /// another rectangle, takes a new template.
    ///
    /// ```
    /// let annulus = cineflow::TrackTemplate::new(140, 200, 32, 32);
    /// ```
    #[step("track-template", example = "track-template:x=150,y=150,width=40,height=40")]
    pub struct TrackTemplate {
        /// The template's first column; else it is in the middle.
        x: u32,
        /// The template's first row; else it is in the middle.
        y: u32,
        /// The template's width.
        width: u32 = 32 => unit("pixels").range(2.0, 200.0),
        /// The template's height.
        height: u32 = 32 => unit("pixels").range(2.0, 200.0),
        /// The width of the square of shifts that are tried.
        pub window: u32 = 21 => odd().unit("pixels").range(3.0, MAX_WINDOW as f64),
        /// How the template is compared.
        pub metric: Metric = Metric::Ncc,
    }
}

impl TrackTemplate {
    /// Follows the rectangle whose top left pixel is at `x`, `y`.
    pub fn new(x: u32, y: u32, width: u32, height: u32) -> Self {
        Self::default().x(x).y(y).width(width).height(height)
    }

    fn rectangle(&self, spec: &ImageSpec) -> Result<Reindex> {
        let start = |given: Option<u32>, room: usize, length: u32| {
            given.unwrap_or((room as u32).saturating_sub(length) / 2)
        };
        let first = [start(self.x, spec.width(), self.width), start(self.y, spec.height(), self.height), 0];
        let extent = checks::region(first, [Some(self.width), Some(self.height), None], spec)?;
        Ok(Reindex {
            first: first.map(|index| index as usize),
            extent,
            ..Reindex::permuting(spec, [0, 1, 2])
        })
    }

    /// The best shift from `last` and its cost, as the first three numbers of a row.
    fn search(
        &self,
        plan: &mut Plan,
        image: Temporary,
        template: Temporary,
        last: Temporary,
    ) -> Result<Temporary> {
        let schedule = Schedule::current()?;
        let searching = |wgsl: Wgsl, workgroups: usize, lanes: usize| {
            self.metric
                .kernel(|wgsl| Kernel::compute(wgsl, [workgroups as u32, 1, 1]).unzeroed(), wgsl)
                .count("LANES", lanes)
                .parameter("window", self.window)
                .parameters("size", [self.width as i32, self.height as i32])
                .unrolled()
                .bind_stored("last", last)
                .bind_stored("image", image)
                .bind_stored("sought", template)
        };
        let team_side = schedule.choose(COST_LANES.isqrt(), 1);
        let workgroups = (self.window as usize * team_side).pow(2).div_ceil(COST_LANES);
        let kernel = searching(wgsl!("motion/template_costs.wgsl"), workgroups, COST_LANES)
            .count("TEAM_SIDE", team_side);
        let costs = plan.temporary(ImageSpec::new(MAX_WINDOW * MAX_WINDOW, 1, DType::F32), kernel)?;
        let kernel = searching(wgsl!("motion/least_cost.wgsl"), 1, schedule.choose(128, 16));
        plan.temporary(ImageSpec::new(4, 1, DType::F32), kernel.bind("costs", costs))
    }
}

/// The table of a template that was taken at `rectangle`, and whose first pixel now lies at `place`.
fn row(rectangle: &Reindex, [x, y]: [f64; 2], score: f64, spacing: Option<[f64; 3]>) -> Result<Measurements> {
    let [dx, dy] = [x - rectangle.first[0] as f64, y - rectangle.first[1] as f64];
    let [half_width, half_height, _] = rectangle.extent.map(|length| (length - 1) as f64 / 2.0);
    let mut row =
        vec![("x", x + half_width), ("y", y + half_height), ("dx", dx), ("dy", dy), ("score", score)];
    row.extend(spacing.into_iter().flat_map(|[x, y, _]| [("dx_mm", dx * x), ("dy_mm", dy * y)]));
    let mut table = Measurements::new(row.iter().map(|(name, _)| *name));
    table.push(row.iter().map(|&(_, number)| number.into()))?;
    Ok(table)
}

impl Process for TrackTemplate {
    type Ports = TrackPorts;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        checks::one_channel(plan, ports.input)?;
        checks::flat(plan, ports.input)?;
        let (image, spec) = (plan.image(ports.input)?, plan.spec(ports.input)?);
        let rectangle = self.rectangle(&spec)?;
        let ([x, y, _], [width, height, _]) =
            (rectangle.first.map(|at| at as i32), rectangle.extent.map(|length| length as i32));
        let tied = |first: Temporary| State::new(first).tied_to([x, y, width, height]);

        // The template is never kept anew, so it stays that of the first frame.
        let side = (width.max(height) as usize).next_power_of_two().max(LEAST_SQUARE);
        let cut =
            plan.temporary(ImageSpec::new(side, side, spec.dtype()), Kernel::reindex(&rectangle, image))?;
        let template = plan.state(tied(cut))?;
        let start = Kernel::pixel("fn pixel() -> vec2<i32> { return vec2(params.at0, params.at1); }")
            .parameters("at", [x, y]);
        let start = plan.temporary(ImageSpec::new(1, 1, DType::I32).with_channels(2), start)?;
        let last = plan.state(tied(start))?;
        let best = self.search(plan, image, template, last)?;

        // Its middle stays in the image, so that a lost template cannot drift away for good.
        let least = [-(width / 2), -(height / 2)];
        let most = [least[0] + spec.width() as i32, least[1] + spec.height() as i32];
        let kernel =
            Kernel::pixel(wgsl!("motion/follow.wgsl")).parameters("least", least).parameters("most", most);
        let next = plan.temporary(last.spec(), kernel.bind("last", last).bind("best", best))?;
        plan.keep(last, next)?;
        let region =
            Kernel::pixel(wgsl!("motion/rectangle.wgsl")).parameters("size", [width as u32, height as u32]);
        plan.compute(ports.region, spec.with_dtype(DType::U8), region.bind("corner", next))?;

        let [near, far] = [[x, y], [x + width - 1, y + height - 1]].map(|corner| corner.map(f64::from));
        let spacing = spec.geometry().spacing_within(near, far);
        let is_correlation = self.metric == Metric::Ncc;
        plan.read_back(ports.output, &[last, best], move |images| {
            let (last, best) = (images[0].read::<i32>()?, images[1].read::<f32>()?);
            let place = [0, 1].map(|axis| {
                (f64::from(last[axis]) + f64::from(best[axis])).clamp(least[axis].into(), most[axis].into())
            });
            let cost = f64::from(best[2]);
            let score = if is_correlation { 1.0 - cost.clamp(0.0, 2.0) } else { cost };
            row(&rectangle, place, score, spacing)
        })
    }
}
