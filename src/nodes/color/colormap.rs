use crate::frame::ValueRange;
use crate::frame::color_table::{self as table, Table};
use crate::nodes::toolkit::checks;
use crate::nodes::wgsl;
use crate::{
    DType, Description, Error, FilterPorts, Image, ImageOrLabels, Kernel, Labels, Plan, Process, Result, node,
};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

node! {
    /// Colors one channel, or labels, through a table of 256 entries.
    ///
    /// The result is u8 RGB. A value takes entry `round(255 (v − min) / (max − min))`, clamped to the table.
    /// By default a u8 value, like a label, is its own entry.
    ///
    /// ```
    /// let heat = cineflow::Colormap::named("inferno")?.range(-60.0, 0.0);
    /// let two_tone = cineflow::Colormap::from_fn(|i| if i > 128 { [i, 0, 0] } else { [0, 0, i] });
    /// # Ok::<(), cineflow::Error>(())
    /// ```
    #[step("colormap", example = "colormap:name=viridis")]
    pub struct Colormap {
        /// A built-in map; gray if no table is given.
        name: String => choices(table::names()),
        /// 256 rows of red, green and blue.
        table: PathBuf,
        /// The value of the first entry; else the low end of the frame's range.
        min: f64,
        /// The value of the last entry; else the high end of that range.
        max: f64,
    }
    private {
        custom: Option<Table>,
        /// The table last read from a file, and when that was written.
        loaded: Option<(PathBuf, Option<SystemTime>, Table)>,
    }
}

impl Colormap {
    /// Calls `color` once for each entry.
    pub fn from_fn(color: impl FnMut(u8) -> [u8; 3]) -> Self {
        Self { custom: Some(Table::from_fn(color)), ..Self::default() }
    }

    /// Uses one of the maps that `cineflow nodes colormap` lists, such as `gray` or `viridis`.
    pub fn named(name: &str) -> Result<Self> {
        Table::named(name).map(|_| Self { name: Some(name.into()), ..Self::default() })
    }

    /// Reads 256 rows of red, green and blue from a text file.
    pub fn from_file(path: impl Into<PathBuf>) -> Result<Self> {
        let path = path.into();
        Ok(Self {
            loaded: Some((path.clone(), written(&path), Table::read(&path)?)),
            table: Some(path),
            ..Self::default()
        })
    }

    /// Sets the values that take the first and the last entry.
    pub fn range(self, min: f64, max: f64) -> Self {
        Self { min: Some(min), max: Some(max), ..self }
    }

    fn current_table(&mut self) -> Result<Table> {
        match (&self.name, &self.table, &self.loaded) {
            (Some(name), Some(_), _) => {
                Err(Error::parameter("name", name, "either that or `table`, not both"))
            }
            (Some(name), None, _) => Table::named(name),
            (None, Some(file), Some((read, time, table)))
                if read == file && written(file).is_none_or(|now| Some(now) == *time) =>
            {
                Ok(table.clone())
            }
            (None, Some(file), _) => {
                // Each version is tried once, so that a broken one leaves the last good table in use.
                self.loaded
                    .iter_mut()
                    .filter(|(read, ..)| read == file)
                    .for_each(|(_, time, _)| *time = written(file));
                Ok(self.loaded.insert((file.clone(), written(file), Table::read(file)?)).2.clone())
            }
            (None, None, _) => self.custom.clone().map_or_else(|| Table::named("gray"), Ok),
        }
    }
}

fn written(file: &Path) -> Option<SystemTime> {
    file.metadata().and_then(|file| file.modified()).ok()
}

impl Process for Colormap {
    type Ports = FilterPorts<ImageOrLabels, Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        checks::one_channel(plan, ports.input)?;
        let is_given = plan.carries::<Labels>(ports.input) || self.min.and(self.max).is_some();
        let range = if is_given { ValueRange::of_type(DType::U8) } else { plan.clipping_range(ports.input)? };
        let (min, max) = (self.min.unwrap_or(range.min()), self.max.unwrap_or(range.max()));
        let scale = (255.0 / (max - min)) as f32;
        if !scale.is_normal() || !(min as f32).is_finite() {
            let expected =
                format!("a value other than `max`, which is {max}, with both within the range of f32");
            return Err(Error::parameter("min", min, expected));
        }
        let kernel = match (spec.dtype(), min, max) {
            (DType::U8, 0.0, 255.0) => Kernel::pixel(wgsl!("color/colormap_direct.wgsl")),
            _ => Kernel::pixel(wgsl!("color/colormap_ranged.wgsl"))
                .parameter("min", min as f32)
                .parameter("scale", scale),
        };
        let kernel = kernel.bind("value", ports.input).bind("table", self.current_table()?.entries());
        plan.compute(ports.output, spec.with_dtype(DType::U8).with_channels(3).with_shades(), kernel)
    }
}
