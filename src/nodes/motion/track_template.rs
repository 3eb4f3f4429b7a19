use super::metric::Metric;
use crate::frame::Reindex;
use crate::nodes::shader;
use crate::nodes::shared::{checks, kernels, node};
use crate::{
    Context, DType, Description, Image, ImageSpec, Input, Kernel, Labels, Measurements, Output, Plan,
    Process, Result, ports,
};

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

struct Track {
    template: Image,
    /// Where the template was taken.
    rectangle: Reindex,
    /// How far it had moved by the frame before, and by this one.
    before: [f64; 2],
    shift: [f64; 2],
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
        /// Its first row; else it is in the middle.
        y: u32,
        /// Its width.
        width: u32 = 32 => unit("pixels").range(2.0, 200.0),
        /// Its height.
        height: u32 = 32 => unit("pixels").range(2.0, 200.0),
        /// The width of the square of shifts that are tried.
        pub window: u32 = 21 => odd().unit("pixels").range(3.0, 201.0),
        /// How the template is compared.
        pub metric: Metric = Metric::Ncc,
    }
    state {
        track: Option<Track>,
        draws_region: bool,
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

    /// Where the template's first pixel fits best around `last`, and at what cost.
    fn search(
        &self,
        context: &mut Context,
        image: &Image,
        template: &Image,
        last: [f64; 2],
    ) -> Result<([f64; 2], f64)> {
        let side = self.window as usize;
        let bound = |kernel: Kernel| {
            kernel.parameters("last", last.map(|at| at as i32)).bind("image", image).bind("sought", template)
        };
        let kernel = self
            .metric
            .kernel(|text| kernels::threads(text, side * side), shader!("motion/template_costs.wgsl"));
        let costs = context.compute(ImageSpec::new(side, side, DType::F32), bound(kernel))?;
        let kernel =
            self.metric.kernel(|text| Kernel::compute(text, [1; 3]), shader!("motion/least_cost.wgsl"));
        let kernel = bound(kernel.unrolled()).bind("costs", &costs);
        let best = context.compute(ImageSpec::new(4, 1, DType::F32), kernel)?;
        context.fetch([&best])?;
        let best = best.read::<f32>()?;
        // Its middle stays in the image, so that a lost template cannot drift away for good.
        let place = [0, 1].map(|axis| {
            let half = (template.spec().extent()[axis] / 2) as f64;
            (last[axis] + f64::from(best[axis])).clamp(-half, image.spec().extent()[axis] as f64 - half)
        });
        Ok((place, best[2].into()))
    }
}

impl Process for TrackTemplate {
    type Ports = TrackPorts;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        checks::one_channel(plan, ports.input)?;
        checks::flat(plan, ports.input)?;
        let spec = plan.spec(ports.input)?;
        self.rectangle(&spec)?;
        plan.declare(ports.region, spec.with_dtype(DType::U8))?;
        self.draws_region = plan.is_connected(ports.region);
        Ok(())
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let image = context.input(ports.input)?.into_data();
        let (spec, rectangle) = (*image.spec(), self.rectangle(image.spec())?);
        let mut track = match self.track.take().filter(|track| track.rectangle == rectangle) {
            Some(track) => track,
            None => {
                let template = context.compute(rectangle.spec(&spec), Kernel::reindex(&rectangle, &image))?;
                Track { template, rectangle, before: [0.0; 2], shift: [0.0; 2] }
            }
        };
        if !context.is_repeat() {
            track.before = track.shift;
        }
        let last = [0, 1].map(|axis| rectangle.first[axis] as f64 + track.before[axis].round());
        let ([x, y], cost) = self.search(context, &image, &track.template, last)?;
        let [dx, dy] = [x - rectangle.first[0] as f64, y - rectangle.first[1] as f64];
        self.track = Some(Track { shift: [dx, dy], ..track });

        let score = if self.metric == Metric::Ncc { 1.0 - cost.clamp(0.0, 2.0) } else { cost };
        let middle = [x + f64::from(self.width - 1) / 2.0, y + f64::from(self.height - 1) / 2.0];
        let mut row = vec![("x", middle[0]), ("y", middle[1]), ("dx", dx), ("dy", dy), ("score", score)];
        row.extend(
            spec.geometry()
                .spacing()
                .into_iter()
                .flat_map(|[x, y, _]| [("dx_mm", dx * x), ("dy_mm", dy * y)]),
        );
        let mut table = Measurements::new(row.iter().map(|(name, _)| *name));
        table.push(row.iter().map(|&(_, number)| number.into()))?;
        if self.draws_region {
            let corners = [x.round() as i32, y.round() as i32, self.width as i32, self.height as i32];
            let kernel = Kernel::pixel(shader!("motion/rectangle.wgsl")).parameters("box", corners);
            let region = context.compute(spec.with_dtype(DType::U8), kernel)?;
            context.send(ports.region, Labels::new(region)?)?;
        }
        context.send(ports.output, table)
    }

    fn reset(&mut self) {
        self.track = None;
    }
}
