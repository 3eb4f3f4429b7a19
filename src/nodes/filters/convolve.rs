use crate::graph::Numbers;
use crate::nodes::toolkit::{Border, Planes, kernels, window};
use crate::{DType, Description, Error, FilterPorts, Image, Plan, Process, Result, node};

const MAX_SIZE: usize = 255;

node! {
    /// Convolves with any 2D kernel.
    ///
    /// The kernel is mirrored, as in SciPy's `convolve`, and its middle is at `size / 2`. It may have up to
    /// 255 rows and columns. A number may be a fraction such as `1/9`. An unsigned result cannot be negative,
    /// so a derivative needs `to=f32`; a note says if values were clipped.
    ///
    /// ```
    /// use cineflow::{Convolve, DType};
    ///
    /// let sobel = Convolve::new([[1.0, 0.0, -1.0], [2.0, 0.0, -2.0], [1.0, 0.0, -1.0]]).to(DType::F32);
    /// ```
    #[step("convolve", example = "convolve:kernel=-2,-1,0;-1,1,1;0,1,2")]
    pub struct Convolve {
        /// The weights, row by row.
        kernel: Numbers = Numbers::new([[1.0]]),
        /// Divide the weights by their sum.
        pub normalize: bool = false,
        /// The result's type; else the input's.
        pub to: DType,
        /// What lies beyond the edge.
        pub border: Border = Border::Repeat,
    }
}

impl Convolve {
    /// Convolves with a kernel of these rows, which are equally long.
    pub fn new(rows: impl IntoIterator<Item = impl IntoIterator<Item = f64>>) -> Self {
        Self::default().kernel(Numbers::new(rows))
    }
}

impl Process for Convolve {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (image, spec) = (plan.image(ports.input)?, plan.spec(ports.input)?);
        let rows = &self.kernel.rows;
        let [width, height] = [rows.first().map_or(0, Vec::len), rows.len()];
        if width.max(height) > MAX_SIZE {
            return Err(Error::parameter(
                "kernel",
                format!("{width}x{height} numbers"),
                format!("at most {MAX_SIZE} rows and columns"),
            ));
        }
        let side = width.isqrt();
        if self.kernel.is_plain_list && side > 2 && side * side == width {
            let expected =
                format!("{side} rows of {side} with `;` between them, or one row with `;` at its end");
            return Err(Error::parameter("kernel", format!("a plain list of {width}"), expected));
        }
        let total: f64 = if self.normalize { rows.iter().flatten().sum() } else { 1.0 };
        if total.abs() < 1e-12 {
            return Err(Error::parameter("normalize", true, "false, as the kernel's weights sum to 0"));
        }
        let mirrored = |[x, y, _]: [isize; 3]| {
            let row = rows.get((height / 2).checked_add_signed(-y)?)?;
            Some(row.get((width / 2).checked_add_signed(-x)?)? / total)
        };
        let weights = || rows.iter().flatten().map(|weight| weight / total);
        let (gain, is_positive) = (weights().sum::<f64>(), weights().all(|weight| weight >= 0.0));
        let dtype = self.to.unwrap_or(spec.dtype());
        let fits =
            dtype == DType::F64 || (is_positive && gain < 1.001 && spec.dtype().promote(dtype) == dtype);
        let extent = [width | 1, height | 1, 1];
        let result =
            Planes::filter(plan, image, extent.map(|size| size / 2), self.border, |plan, planes| {
                let weight = |offset| mirrored(offset).unwrap_or(0.0);
                let kernel = window::weighted_sum(planes, extent, weight)?;
                planes.run(plan, kernel, if fits { dtype } else { DType::F32 })
            })?;
        let result = kernels::saturated(plan, result, dtype)?;
        let is_average = (gain - 1.0).abs() < 1e-3;
        plan.send(
            ports.output,
            if is_average { result } else { result.viewed(result.spec().with_range(None)) },
        )
    }
}
