use super::wide_statistics::{self, Summary};
use crate::nodes::toolkit::{checks, moments};
use crate::nodes::wgsl;
use crate::{
    Array, DType, Description, Image, Input, Kernel, Labels, Measurements, OptionalInput, Output, Plan,
    Process, Result, node, ports,
};

ports! {
    /// The ports of [`Statistics`].
    #[non_exhaustive]
    pub struct StatisticsPorts {
        /// What is measured.
        image: Input<Image>,
        /// Labels of the same size; pixels with label 0 do not count.
        mask: OptionalInput<Labels>,
        /// A row for each channel.
        output: Output<Measurements>,
    }
}

node! {
    /// Measures the values in a region of each frame.
    ///
    /// The region is a rectangle, or the whole frame, and of that only what `mask` labels if it is connected.
    /// Each channel gets a row of `name`, `channel`, `count`, `mean`, `std`, `min` and `max`. NaN and infinities
    /// do not count. `std` divides by the count, as NumPy does. Wide types are measured in `f64`, on the host.
    ///
    /// ```
    /// let septum = cineflow::Statistics::new(120, 60, 32, 64).name("septum".into());
    /// ```
    #[step("statistics", example = "statistics:x=150,y=90,width=40,height=60")]
    pub struct Statistics {
        /// The first column.
        x: u32 = 0,
        /// The first row.
        y: u32 = 0,
        /// How many columns; else all that are left.
        width: u32,
        /// How many rows; else all that are left.
        height: u32,
        /// The first slice.
        pub z: u32 = 0,
        /// How many slices; else all that are left.
        pub depth: u32,
        /// What the region is called in the table.
        pub name: String = "region".into(),
    }
}

impl Statistics {
    /// Measures the rectangle whose top left pixel is at `x`, `y`.
    pub fn new(x: u32, y: u32, width: u32, height: u32) -> Self {
        Self::default().x(x).y(y).width(width).height(height)
    }
}

impl Process for Statistics {
    type Ports = StatisticsPorts;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (spec, first) = (plan.spec(ports.image)?, [self.x, self.y, self.z]);
        let extent = checks::region(first, [self.width, self.height, self.depth], &spec)?;
        let mask = plan.present(ports.mask);
        mask.map_or(Ok(()), |mask| checks::same_size(plan, mask, &spec))?;
        let (name, channels) = (self.name.clone(), spec.channels());
        if spec.dtype().is_wide() {
            let image = plan.image(ports.image)?;
            let mut images = vec![wide_statistics::region(plan, image, first, extent, spec.dtype())?];
            if let Some(mask) = mask {
                images.push(wide_statistics::region(plan, plan.image(mask)?, first, extent, DType::F32)?);
            }
            return plan.read_back(ports.output, &images, move |images| {
                table(
                    &name,
                    (0..channels).map(|channel| wide_statistics::summary(&images[0], images.get(1), channel)),
                )
            });
        }
        let values = spec.with_extent(extent).with_channels(1).with_dtype(DType::F32);
        let gather = |channel: usize| {
            let picked = if spec.channels() == 1 { "v".into() } else { format!("v[{channel}]") };
            let kernel =
                Kernel::pixel(wgsl!("measurement/region_values.wgsl").define("CHANNEL_OF_V", picked))
                    .flag("HAS_MASK", mask.is_some())
                    .parameters("first", first)
                    .parameter("nan", f32::NAN)
                    .bind("image", ports.image);
            match mask {
                Some(mask) => kernel.bind("mask", mask),
                None => kernel.bind("mask", &Array::from_iter([1u32])),
            }
        };
        let is_whole = values.extent() == spec.extent() && spec.channels() == 1 && mask.is_none();
        let mut summaries = Vec::new();
        for channel in 0..spec.channels() {
            let values =
                if is_whole { plan.image(ports.image)? } else { plan.temporary(values, gather(channel))? };
            let (spec, kernel) = moments::of_chunks(&values.spec())?;
            summaries.push(plan.temporary(spec, kernel.bind("image", values))?);
        }
        plan.read_back(ports.output, &summaries, move |summaries| {
            table(&name, summaries.iter().map(|parts| Ok(joined(&parts.read()?))))
        })
    }
}

/// A row for each channel's summary.
fn table(name: &str, summaries: impl Iterator<Item = Result<Summary>>) -> Result<Measurements> {
    let mut table = Measurements::new(["name", "channel", "count", "mean", "std", "min", "max"]);
    for (channel, summary) in (0u32..).zip(summaries) {
        let (count, numbers) = summary?;
        let numbers = numbers.map(|number| (count > 0.0).then_some(number).into());
        table.push([name.into(), channel.into(), count.into()].into_iter().chain(numbers))?;
    }
    Ok(table)
}

/// Joins the summaries of chunks. It is done here for the sake of f64.
fn joined(summaries: &[f32]) -> Summary {
    let parts = || summaries.as_chunks::<{ moments::SUMMARY }>().0.iter().map(|part| part.map(f64::from));
    let count: f64 = parts().map(|[count, ..]| count).sum();
    let mean = parts().map(|[count, mean, ..]| count * mean).sum::<f64>() / count;
    let squares: f64 = parts().map(|[count, own, squares, ..]| squares + count * (own - mean).powi(2)).sum();
    let (least, most) =
        parts().fold((f64::MAX, f64::MIN), |(least, most), part| (least.min(part[3]), most.max(part[4])));
    (count, [mean, (squares / count).sqrt(), least, most])
}
