//! Erosion, dilation, and each followed by the other.

use crate::nodes::toolkit::{Border, Planes, Values, also_for_labels, checks, window};
use crate::nodes::wgsl;
use crate::{Description, FilterPorts, Image, Kernel, Labels, Plan, Process, Result, choices, node};

choices! {
    /// The neighborhood of a morphological filter.
    pub enum Footprint {
        /// A square, or in a volume a cube.
        Square,
        /// The pixels within `(size − 1) / 2` of the middle: a disk, or in a volume a ball.
        Disk,
        /// The pixels along each axis through the middle.
        Cross,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Pick {
    Least,
    Greatest,
}

macro_rules! morphology {
    ($(#[doc = $doc:literal])+ $name:ident, $step:literal, $example:literal, $picks:expr) => {
        node! {
            $(#[doc = $doc])+
            #[step($step, example = $example)]
            pub struct $name {
                /// The neighborhood's width.
                size: u32 = 3 => odd().unit("pixels").range(1.0, 63.0),
                /// The neighborhood's shape. In a volume it has three dimensions.
                pub shape: Footprint = Footprint::Square,
                /// What lies beyond the edge.
                pub border: Border = Border::Repeat,
            }
        }

        also_for_labels!($name);

        impl $name {
            /// Uses a footprint that is `size` pixels wide, which is an odd number.
            pub fn new(size: u32) -> Self {
                Self::default().size(size)
            }
        }

        impl Process for $name {
            type Ports = FilterPorts<Image>;

            fn describe(&self) -> Description<Self> {
                Self::description()
            }

            fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
                plan_picks(plan, ports, &$picks, self.size as usize, self.shape, self.border)
            }
        }
    };
}

morphology! {
    /// Shrinks bright regions: each pixel takes the least value around it.
    ///
    /// Values are exact. A label stays only where its whole neighborhood has it, and else becomes 0.
    ///
    /// ```
    /// let of_an_image = cineflow::Erode::new(5);
    /// let of_a_mask = cineflow::Erode::new(9).shape(cineflow::Footprint::Disk).labels();
    /// ```
    Erode, "erode", "otsu erode:size=7,shape=disk", [Pick::Least]
}

morphology! {
    /// Grows bright regions: each pixel takes the greatest value around it.
    ///
    /// Values are exact. Labels grow only into the background.
    ///
    /// ```
    /// let of_an_image = cineflow::Dilate::new(5);
    /// let of_a_mask = cineflow::Dilate::new(9).shape(cineflow::Footprint::Disk).labels();
    /// ```
    Dilate, "dilate", "otsu dilate:size=7,shape=disk", [Pick::Greatest]
}

morphology! {
    /// Removes bright specks: erodes, then dilates.
    ///
    /// Values are exact.
    ///
    /// ```
    /// let of_an_image = cineflow::Opening::new(5);
    /// let of_a_mask = cineflow::Opening::new(9).shape(cineflow::Footprint::Disk).labels();
    /// ```
    Opening, "open", "otsu open:size=7,shape=disk", [Pick::Least, Pick::Greatest]
}

morphology! {
    /// Fills dark gaps: dilates, then erodes.
    ///
    /// Values are exact. A labeled pixel keeps its label.
    ///
    /// ```
    /// let of_an_image = cineflow::Closing::new(5);
    /// let of_a_mask = cineflow::Closing::new(9).shape(cineflow::Footprint::Disk).labels();
    /// ```
    Closing, "close", "otsu close:size=7,shape=disk", [Pick::Greatest, Pick::Least]
}

/// Up to this size, one pass over a square is faster than one for each axis.
const MAX_UNSPLIT_SIZE: usize = 5;

fn plan_picks(
    plan: &mut Plan,
    ports: FilterPorts<Image>,
    picks: &[Pick],
    size: usize,
    shape: Footprint,
    border: Border,
) -> Result<()> {
    let original = checks::narrowed(plan, ports.input)?;
    let spec = original.spec();
    let (is_labels, whole) = (plan.carries::<Labels>(ports.input), window::cube(size, &spec));
    // A wide square costs less as one line along each axis.
    let extents: Vec<[usize; 3]> = match shape {
        Footprint::Square if size > MAX_UNSPLIT_SIZE => {
            (0..spec.axes()).map(|axis| [0, 1, 2].map(|other| if other == axis { size } else { 1 })).collect()
        }
        _ => vec![whole],
    };
    let covers = |offset: [isize; 3]| match shape {
        Footprint::Square => true,
        Footprint::Disk => window::is_within(offset, size / 2),
        Footprint::Cross => offset.iter().filter(|&&along| along != 0).count() <= 1,
    };
    let mut image = original;
    for &pick in picks {
        let input = image;
        image = Planes::filter(plan, input, whole.map(|size| size / 2), border, |plan, mut planes| {
            for &extent in &extents {
                let kernel = window::kernel(
                    planes,
                    wgsl!("segmentation/morphology.wgsl"),
                    Values::Ranks,
                    extent,
                    |offset| covers(offset).into(),
                )?;
                let kernel = kernel.flag("TAKES_LEAST", pick == Pick::Least).flag("IS_LABELS", is_labels);
                planes.image = planes.run(plan, kernel, spec.dtype())?;
            }
            Ok(planes.image)
        })?;
        if is_labels && (pick == Pick::Greatest || picks[0] == Pick::Greatest) {
            let kept = if pick == Pick::Greatest { input } else { original };
            let kernel =
                Kernel::pixel(wgsl!("segmentation/keep_labels.wgsl")).bind("grown", image).bind("kept", kept);
            image = plan.temporary(spec, kernel)?;
        }
    }
    let image = plan.converted(image, plan.spec(ports.input)?.dtype())?;
    plan.send(ports.output, image)
}
