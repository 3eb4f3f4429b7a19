use std::path::PathBuf;

use super::table::{self, Table};
use crate::nodes::{require_one_channel, shader};
use crate::{
    DType, Description, Error, FilterPorts, Image, ImageOrLabels, Kernel, Labels, Parameter, Plan, Process,
    Result,
};

/// Colors one channel through a table of 256 entries, giving u8 RGB with the same geometry.
///
/// A value takes entry `round(255 (v - min) / (max - min))`, clamped to the table. By default
/// `min` and `max` span an integer type and are 0 and 1 for floats, so a u8 value, like a label,
/// is its own entry. The arithmetic is in f32.
///
/// ```
/// let heat = cineflow::Colormap::named("inferno")?.range(-60.0, 0.0);
/// let two_tone = cineflow::Colormap::from_fn(|i| if i > 128 { [i, 0, 0] } else { [0, 0, i] });
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Default)]
pub struct Colormap {
    name: Option<String>,
    file: Option<PathBuf>,
    custom: Option<Table>,
    min: Option<f64>,
    max: Option<f64>,
    /// The table last read from `file`.
    loaded: Option<(PathBuf, Table)>,
}

impl Colormap {
    /// Calls `color` once for each entry.
    pub fn from_fn(color: impl FnMut(u8) -> [u8; 3]) -> Self {
        Self { custom: Some(Table::from_fn(color)), ..Self::default() }
    }

    /// One of the maps that `cineflow nodes colormap` lists, such as `gray` or `viridis`.
    pub fn named(name: &str) -> Result<Self> {
        Table::named(name).map(|_| Self { name: Some(name.into()), ..Self::default() })
    }

    /// Reads 256 rows of red, green and blue from a text file.
    pub fn from_file(path: impl Into<PathBuf>) -> Result<Self> {
        let path = path.into();
        Ok(Self { loaded: Some((path.clone(), Table::read(&path)?)), file: Some(path), ..Self::default() })
    }

    /// Sets the values that take the first and the last entry.
    #[must_use]
    pub fn range(self, min: f64, max: f64) -> Self {
        Self { min: Some(min), max: Some(max), ..self }
    }

    fn table(&mut self) -> Result<Table> {
        match (&self.name, &self.file, &self.loaded) {
            (Some(_), Some(_), _) => Err(Error::invalid("both `name` and `table` are set; give one of them")),
            (Some(name), None, _) => Table::named(name),
            (None, Some(file), Some((read, table))) if read == file => Ok(table.clone()),
            (None, Some(file), _) => Ok(self.loaded.insert((file.clone(), Table::read(file)?)).1.clone()),
            (None, None, _) => self.custom.clone().map_or_else(|| Table::named("gray"), Ok),
        }
    }
}

impl Process for Colormap {
    type Ports = FilterPorts<ImageOrLabels, Image>;

    fn describe(&self) -> Description<Self> {
        Description::new("colormap", "Colors one channel of an image, or labels, through a table")
            .parameter(
                Parameter::new("name", "A built-in map; gray if no table is given", |node: &mut Self| {
                    &mut node.name
                })
                .choices(table::names()),
            )
            .parameter(Parameter::new("table", "256 rows of r,g,b", |node: &mut Self| &mut node.file))
            .parameter(Parameter::new(
                "min",
                "The value of the first entry; else the type's least, or 0 for floats",
                |node: &mut Self| &mut node.min,
            ))
            .parameter(Parameter::new(
                "max",
                "The value of the last entry; else the type's greatest, or 1 for floats",
                |node: &mut Self| &mut node.max,
            ))
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        require_one_channel(plan, ports.input)?;
        let (least, most) =
            if plan.carries::<Labels>(ports.input) { (0.0, 255.0) } else { spec.dtype().display_range() };
        let (min, max) = (self.min.unwrap_or(least), self.max.unwrap_or(most));
        let scale = (255.0 / (max - min)) as f32;
        if !scale.is_normal() || !(min as f32).is_finite() {
            return Err(Error::invalid(format!(
                "`min` is {min} and `max` is {max}; give two different values within the range of f32"
            )));
        }
        let kernel = match (spec.dtype(), min, max) {
            (DType::U8, 0.0, 255.0) => Kernel::pixel(shader!("color/colormap_direct.wgsl")),
            _ => Kernel::pixel(shader!("color/colormap_ranged.wgsl"))
                .parameter("min", min as f32)
                .parameter("scale", scale),
        };
        let kernel = kernel.bind("value", ports.input).bind("table", &self.table()?.0);
        plan.compute(ports.output, spec.with_dtype(DType::U8).with_channels(3), kernel)
    }
}
