use crate::array as np;
use crate::frame::PixelMap;
use crate::nodes::toolkit::kernels::saturated;
use crate::nodes::toolkit::{Axis, also_for_labels, checks};
use crate::{
    DType, Description, Error, FilterPorts, Gpu, Image, Labels, Plan, Process, Result, choices, node,
};

choices! {
    /// What [`Project`] keeps of a line of voxels.
    pub enum Projection {
        /// The greatest value.
        Maximum,
        /// The mean.
        Mean,
        /// The least value.
        Minimum,
    }
}

node! {
    /// Flattens a volume along one of its axes, to the maximum, mean or minimum of each line of voxels.
    ///
    /// The other two axes become x and y, in order, as in `slice`. The result lies in the volume's middle. For a
    /// maximum from any other side, use `render-volume:mode=maximum`.
    ///
    /// ```
    /// use cineflow::{Axis, Project, Projection};
    ///
    /// let like_an_x_ray = Project::new(Projection::Mean).axis(Axis::Y);
    /// ```
    #[step("project", example = "project:method=maximum")]
    pub struct Project {
        /// What is kept of each line.
        method: Projection = Projection::Maximum,
        /// The axis that the lines run along.
        pub axis: Axis = Axis::Z,
        /// The result's type; else the input's.
        pub to: DType,
    }
}

also_for_labels!(Project);

impl Project {
    /// Flattens a volume along z.
    pub fn new(method: Projection) -> Self {
        Self::default().method(method)
    }
}

impl Process for Project {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (volume, axis) = (plan.image(ports.input)?, self.axis as usize);
        let spec = volume.spec();
        checks::volume(plan, ports.input)?;
        if !Gpu::current()?.supports(spec.dtype()) {
            checks::narrow(plan, ports.input)?;
        }
        let dtype = self.to.unwrap_or(spec.dtype());
        if plan.carries::<Labels>(ports.input) && self.method == Projection::Mean {
            let expected =
                "maximum or minimum for labels; put `cast:to=f32` before it to average their numbers";
            return Err(Error::parameter("method", "mean", expected));
        }
        if plan.carries::<Labels>(ports.input) && dtype.is_float() {
            return Err(Error::parameter("to", dtype.to_string(), "a type of integers for labels"));
        }
        // An array's axes run the other way: z, y, x.
        let (values, along) = (plan.array_of(volume), 2 - axis as isize);
        let flat = match self.method {
            Projection::Maximum => np::max(values, along)?,
            Projection::Minimum => np::min(values, along)?,
            Projection::Mean => {
                plan.rounds_to_f32(volume)?;
                np::mean(values.astype(DType::F32)?, along)?
            }
        };
        let order = [[1, 2, 0], [0, 2, 1], [0, 1, 2]][axis];
        let [width, height, length] = order.map(|axis| spec.extent()[axis]);
        let middle = PixelMap::grid([0.0, 0.0, (length - 1) as f64 / 2.0], [1.0; 3]);
        let output =
            spec.mapped([width, height, 1], &PixelMap::permuting(order).then(&middle)).with_depth(None);
        let flat = plan.temporary_array(output.with_dtype(flat.dtype()), flat)?;
        let result = match self.to {
            Some(_) => saturated(plan, flat, dtype)?,
            None => plan.converted(flat, dtype)?,
        };
        plan.send(ports.output, result)
    }
}
