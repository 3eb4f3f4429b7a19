use super::warp::{self, Interpolation};
use crate::frame::PixelMap;
use crate::graph::{Numbers, ParameterType};
use crate::nodes::toolkit::{Border, also_for_labels};
use crate::{Description, Error, FilterPorts, Image, Plan, Process, Result, node};

node! {
    /// Moves the content by an affine map.
    ///
    /// With the matrix `a,b,c,d,e,f`, the pixel at `x`, `y` goes to `a x + b y + c`, `d x + e y + f`, as in
    /// OpenCV's `warpAffine`. Twelve numbers move a volume in 3D. Each pixel keeps its place in space, so
    /// spacing and direction follow. To move the content there, as a registration does, set `keep-place=false`.
    ///
    /// ```
    /// let half_a_pixel_right = cineflow::Affine::new([[1.0, 0.0, 0.5], [0.0, 1.0, 0.0]]);
    /// ```
    #[step("affine", example = "affine:matrix=1,0.4,-60,0,0.8,20,border=0")]
    pub struct Affine {
        /// Two rows of 3 numbers, or three rows of 4, in pixels.
        matrix: Numbers = Numbers::new([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]),
        /// The result's width; else the input's.
        pub width: u32 => unit("pixels").range(1.0, 65536.0),
        /// The result's height; else the input's.
        pub height: u32 => unit("pixels").range(1.0, 65536.0),
        /// How values between pixels are found.
        pub interpolation: Interpolation = Interpolation::Linear => choices(["nearest", "linear", "cubic"]),
        /// What lies beyond the edge.
        pub border: Border = Border::Repeat,
        /// Keep each pixel's place in space; else the content moves there too.
        pub keep_place: bool = true,
    }
}

also_for_labels!(Affine);

impl Affine {
    /// Moves each slice by this map from the input to the output.
    pub fn new(matrix: [[f64; 3]; 2]) -> Self {
        Self::default().matrix(Numbers::new(matrix))
    }

    /// Moves a volume by this map from the input to the output.
    pub fn in_3d(matrix: [[f64; 4]; 3]) -> Self {
        Self::default().matrix(Numbers::new(matrix))
    }
}

impl Process for Affine {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        let refuse = |expected: &str| Error::parameter("matrix", self.matrix.to_value(), expected);
        let forward = match self.matrix.rows.concat()[..] {
            [a, b, c, d, e, f] | [a, b, c, d, e, f, 0.0, 0.0, 1.0] => {
                [[a, b, 0.0, c], [d, e, 0.0, f], [0.0, 0.0, 1.0, 0.0]]
            }
            ref all
                if spec.depth().is_some()
                    && (all.len() == 12 || all.get(12..) == Some(&[0.0, 0.0, 0.0, 1.0])) =>
            {
                [0, 4, 8].map(|row| [0, 1, 2, 3].map(|column| all[row + column]))
            }
            _ => return Err(refuse("two rows of 3 numbers, or for a volume three rows of 4")),
        };
        let matrix = PixelMap::new(forward)
            .inverse()
            .ok_or_else(|| refuse("a map that can be undone; this one flattens the image"))?
            .rows();
        let [width, height] = [(self.width, spec.width()), (self.height, spec.height())]
            .map(|(new, old)| new.map_or(old, |new| new as usize));
        let output =
            warp::turned(&spec, [width, height, spec.extent()[2]], matrix, self.keep_place, [0.0; 3]);
        let kernel = warp::kernel(plan, ports.input, &output, matrix, self.interpolation, self.border)?;
        plan.compute(ports.output, output, kernel)
    }
}
