use crate::graph::{Numbers, ParameterType};
use crate::nodes::toolkit::also_for_labels;
use crate::{Description, Error, FilterPorts, Image, Plan, Process, Result, node};

node! {
    /// Adds a tracked probe's calibration, as the pose `ImageToProbe`.
    ///
    /// No pixel changes. The matrix is of the frames as they were acquired, as in PLUS's configuration. It is
    /// fitted to the pixels that arrive, so the step may come after `crop`, `resize` and the others.
    ///
    /// ```
    /// let fifth_of_a_mm = [[0.2, 0.0, 0.0, -20.0], [0.0, 0.2, 0.0, 5.0], [0.0, 0.0, 0.2, 0.0]];
    /// let calibration = cineflow::nodes::Calibrate::new(fifth_of_a_mm);
    /// ```
    #[step("calibrate", example = "calibrate:matrix=0.2,0,0,-20,0,0.2,0,5,0,0,0.2,0")]
    pub struct Calibrate {
        /// Three or four rows of 4 numbers, from pixels to millimetres. Without it, no pose is added.
        matrix: Numbers,
        /// The space that it leads to.
        pub space: String = "Probe".into(),
    }
}

also_for_labels!(Calibrate);

impl Calibrate {
    /// Calibrates with these rows of the matrix `ImageToProbe`.
    pub fn new(matrix: [[f64; 4]; 3]) -> Self {
        Self::default().matrix(Numbers::new(matrix))
    }
}

impl Process for Calibrate {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        const LAST_ROW: [f64; 4] = [0.0, 0.0, 0.0, 1.0];
        if !self.space.starts_with(char::is_uppercase) || !self.space.chars().all(char::is_alphanumeric) {
            return Err(Error::parameter("space", &self.space, "one word with a capital, such as `Probe`"));
        }
        if let Some(matrix) = &self.matrix {
            match matrix.rows.concat().as_chunks() {
                (&[x, y, z] | &[x, y, z, LAST_ROW], []) => plan.calibrate(&self.space, [x, y, z, LAST_ROW]),
                _ => {
                    let expected = "three rows of 4 numbers, or four that end with 0,0,0,1";
                    return Err(Error::parameter("matrix", matrix.to_value(), expected));
                }
            }
        }
        plan.send(ports.output, plan.image(ports.input)?)
    }
}
