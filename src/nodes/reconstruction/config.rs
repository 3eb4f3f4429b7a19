//! PLUS's configuration: its `CoordinateDefinitions` and its `VolumeReconstruction`, with PLUS's defaults.
//!
//! An attribute is taken as it is read. Those that are left over are named to the user.

use std::path::{Path, PathBuf};

use super::poses::{Link, affine};
use super::settings::*;
use super::xml::{self, Element};
use crate::{Error, Result};

const RECONSTRUCTION: &str = "VolumeReconstruction";
const MAX_FILLS: usize = 8;
const MAX_TRANSFORMS: usize = 256;
/// PLUS's fan ends at this radius, in pixels, unless it is given another.
const FAN_RADIUS: f64 = 500.0;
const SWITCH: [(&str, bool); 4] = [("ON", true), ("OFF", false), ("TRUE", true), ("FALSE", false)];

/// The attributes of an element that have not been read yet.
struct Attributes<'a> {
    path: &'a Path,
    element: &'a str,
    left: Vec<(&'a str, &'a str)>,
}

impl<'a> Attributes<'a> {
    fn of(element: &'a Element, path: &'a Path) -> Self {
        let left = element.attributes.iter().map(|(name, value)| (name.as_str(), value.trim())).collect();
        Self { path, element: &element.name, left }
    }

    fn text(&mut self, name: &str) -> Option<&'a str> {
        let position = self.left.iter().position(|(own, _)| *own == name)?;
        Some(self.left.remove(position).1)
    }

    fn refuse(&self, name: &str, value: &str, expected: &str) -> Error {
        let value: String = value.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(60).collect();
        Error::file(self.path, format!("`{name}` of `{}` is `{value}`; give {expected}", self.element))
    }

    fn needed<T>(&self, name: &str, value: Option<T>) -> Result<T> {
        value.ok_or_else(|| Error::file(self.path, format!("a `{}` has no `{name}`; add it", self.element)))
    }

    fn numbers_within<const N: usize>(
        &mut self,
        name: &str,
        [least, most]: [f64; 2],
    ) -> Result<Option<[f64; N]>> {
        let Some(text) = self.text(name) else { return Ok(None) };
        let number = |word: &str| word.parse().ok().filter(|number| (least..=most).contains(number));
        let numbers: Option<Vec<f64>> = text.split_whitespace().map(number).collect();
        numbers.and_then(|numbers| numbers.try_into().ok()).map(Some).ok_or_else(|| {
            let count = if N == 1 { "a number".into() } else { format!("{N} numbers") };
            let range =
                if most < f32::MAX.into() { format!(" from {least} to {most}") } else { String::new() };
            self.refuse(name, text, &(count + &range))
        })
    }

    fn numbers<const N: usize>(&mut self, name: &str) -> Result<Option<[f64; N]>> {
        self.numbers_within(name, [f32::MIN.into(), f32::MAX.into()])
    }

    fn number(&mut self, name: &str) -> Result<Option<f64>> {
        Ok(self.numbers(name)?.map(|[number]| number))
    }

    fn needed_number(&mut self, name: &str, range: [f64; 2]) -> Result<f64> {
        let number = self.numbers_within(name, range)?;
        self.needed(name, number).map(|[number]| number)
    }

    fn choice<T: Copy>(&mut self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(text) = self.text(name) else { return Ok(None) };
        let chosen = choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(text));
        chosen.map(|(_, value)| Some(*value)).ok_or_else(|| {
            let names: Vec<&str> = choices.iter().map(|(known, _)| *known).collect();
            self.refuse(name, text, &format!("one of {}", names.join(", ")))
        })
    }

    fn unread(self) -> impl Iterator<Item = String> {
        self.left.into_iter().map(|(name, _)| name.to_owned())
    }
}

/// The files that are read with a configuration.
pub fn companions(path: &Path) -> Vec<PathBuf> {
    read(path).ok().and_then(|recipe| recipe.settings.importance).into_iter().collect()
}

pub fn read(path: &Path) -> Result<Recipe> {
    let file = xml::read(path)?;
    // A file may hold the two sections without `PlusConfiguration` around them.
    let tops: Vec<&Element> = [&file].into_iter().chain(&file.children).collect();
    let devices = tops
        .iter()
        .flat_map(|top| top.children_named("DataCollection"))
        .flat_map(|all| all.children_named("Device"));
    let holders = tops.iter().copied().chain(devices);
    let sections: Vec<&Element> = holders.flat_map(|holder| holder.children_named(RECONSTRUCTION)).collect();
    let fixed = fixed_poses(&tops, path)?;
    let (mut unused, name) = (Vec::new(), path.display());
    let mut recipe = match sections.first() {
        Some(section) => reconstruction(section, path, &mut unused)?,
        None if fixed.is_empty() => {
            let problem = "this has no `VolumeReconstruction` and no `CoordinateDefinitions`";
            return Err(Error::file(path, format!("{problem}; give PLUS's XML configuration")));
        }
        None => Recipe::default(),
    };
    match sections.len() {
        0 => {
            recipe.notes.push(format!("`{name}` has no `{RECONSTRUCTION}`, so only its transforms are used"))
        }
        1 => {}
        count => {
            recipe.notes.push(format!("`{name}` has {count} of `{RECONSTRUCTION}`; only the first is used"))
        }
    }
    if !unused.is_empty() {
        recipe.notes.push(format!("these settings of `{name}` have no effect: {}", unused.join(", ")));
    }
    recipe.settings.spaces.fixed = fixed;
    Ok(recipe)
}

fn fixed_poses(tops: &[&Element], path: &Path) -> Result<Vec<Link>> {
    let definitions = tops.iter().flat_map(|top| top.children_named("CoordinateDefinitions"));
    let mut links: Vec<Link> = Vec::new();
    for transform in definitions.flat_map(|section| section.children_named("Transform")) {
        let mut attributes = Attributes::of(transform, path);
        let (from, to, matrix) =
            (attributes.text("From"), attributes.text("To"), attributes.numbers("Matrix")?);
        let (from, to) = (attributes.needed("From", from)?, attributes.needed("To", to)?);
        let numbers: [f64; 16] = attributes.needed("Matrix", matrix)?;
        let map = affine(std::array::from_fn(|row| std::array::from_fn(|column| numbers[4 * row + column])));
        if map.is_none() {
            let problem = format!("the transform from `{from}` to `{to}` does not end with 0 0 0 1");
            return Err(Error::file(path, format!("{problem}; write its matrix row by row")));
        }
        let link = Link { from: from.into(), to: to.into(), map };
        // As in PLUS, a later one replaces an earlier one.
        links.retain(|earlier| !earlier.joins_same_spaces(&link));
        links.push(link);
        if links.len() > MAX_TRANSFORMS {
            return Err(Error::file(path, format!("this has over {MAX_TRANSFORMS} transforms; remove some")));
        }
    }
    Ok(links)
}

/// Adds the names of what has no effect to `unused`.
fn reconstruction(section: &Element, path: &Path, unused: &mut Vec<String>) -> Result<Recipe> {
    let mut given = Attributes::of(section, path);
    if given.choice("EnableFanAnglesAutoDetect", &SWITCH)? == Some(true) {
        let problem = "`EnableFanAnglesAutoDetect` is not supported, and would change the volume";
        return Err(Error::file(
            path,
            format!("{problem}; remove it to use all of `FanAnglesDeg` in each frame"),
        ));
    }
    let insertions = [("NEAREST_NEIGHBOR", Insertion::Nearest), ("LINEAR", Insertion::Linear)];
    let optimizations = [
        ("FULL", Optimization::Full),
        ("PARTIAL", Optimization::Partial),
        ("NONE", Optimization::None),
        ("OPENCL", Optimization::None),
    ];
    let usual = Settings::default();
    let mut settings = Settings {
        spacing: given.numbers_within("OutputSpacing", SPACINGS)?.unwrap_or(usual.spacing),
        fits_depth: given.choice("RecomputeOutputSpacing", &SWITCH)?.unwrap_or(false),
        stated_box: stated_box(&mut given)?,
        clip: clip(&mut given)?,
        fan: fan(&mut given)?,
        insertion: given.choice("Interpolation", &insertions)?.unwrap_or(Insertion::Nearest),
        least_value: given.number("PixelRejectionThreshold")?,
        frame_step: given.number("SkipInterval")?.map_or(1, |step| step.max(1.0) as u32),
        is_like_plus: true,
        optimization: given.choice("Optimization", &optimizations)?.unwrap_or(Optimization::Full),
        ..usual
    };
    (settings.compounding, settings.importance) = compounding(&mut given)?;
    if let Some(image) = given.text("ImageCoordinateFrame").filter(|name| !name.is_empty()) {
        settings.spaces.image = image.into();
    }
    settings.spaces.reference =
        given.text("ReferenceCoordinateFrame").filter(|name| !name.is_empty()).map(Into::into);
    let mut children: Vec<&Element> = section.children.iter().collect();
    let mut fills = Vec::new();
    if given.choice("FillHoles", &SWITCH)? == Some(true) {
        let position = children.iter().position(|child| child.name.eq_ignore_ascii_case("HoleFilling"));
        let problem = "`FillHoles` is on, but there is no `HoleFilling`; add that, or turn it off";
        fills =
            hole_filling(children.remove(position.ok_or_else(|| Error::file(path, problem))?), path, unused)?;
    }
    unused.extend(given.unread().chain(children.iter().map(|child| child.name.clone())));
    Ok(Recipe { settings, fills, notes: Vec::new() })
}

fn stated_box(given: &mut Attributes) -> Result<Option<StatedBox>> {
    let Some(ends) = given.numbers::<6>("OutputExtent")? else { return Ok(None) };
    let first = [0, 1, 2].map(|axis| ends[2 * axis].trunc());
    let size = [0, 1, 2].map(|axis| ends[2 * axis + 1].trunc() - first[axis] + 1.0);
    // PLUS writes six zeros where it has no extent.
    if size.iter().all(|voxels| *voxels <= 1.0) {
        return Ok(None);
    }
    if size.iter().any(|voxels| *voxels < 1.0) {
        let text = ends.map(|end| end.to_string()).join(" ");
        return Err(given.refuse("OutputExtent", &text, "the first and then the last voxel along each axis"));
    }
    let origin = given.numbers("OutputOrigin")?.unwrap_or_default();
    Ok(Some(StatedBox { origin, first, size, is_only_for_live: true }))
}

/// PLUS's rectangle includes the pixel at its origin plus its size.
fn clip(given: &mut Attributes) -> Result<Option<[[f64; 2]; 2]>> {
    let size =
        given.numbers::<2>("ClipRectangleSize")?.filter(|size| size.iter().all(|pixels| *pixels >= 1.0));
    let first = given.numbers::<2>("ClipRectangleOrigin")?.unwrap_or_default().map(f64::trunc);
    Ok(size.map(|size| [first, [0, 1].map(|axis| first[axis] + size[axis].trunc())]))
}

/// An old name is read only where the new one is missing.
fn fan(given: &mut Attributes) -> Result<Fan> {
    let mut either = |names: [&str; 2], range: [f64; 2]| match given.numbers_within::<2>(names[0], range)? {
        None => given.numbers_within(names[1], range).map(Option::unwrap_or_default),
        Some(numbers) => Ok(numbers),
    };
    let angles = either(["FanAnglesDeg", "FanAngles"], [-90.0, 90.0])?;
    let origin = either(["FanOriginPixel", "FanOrigin"], [-1e9, 1e9])?;
    let outer = match given.number("FanRadiusStopPixel")? {
        None => given.number("FanDepth")?.unwrap_or(FAN_RADIUS),
        Some(radius) => radius,
    };
    Ok(Fan { origin, angles, radii: [given.number("FanRadiusStartPixel")?.unwrap_or(0.0), outer] })
}

/// Also gives the importance mask, if there is one.
fn compounding(given: &mut Attributes) -> Result<(VoxelCompounding, Option<PathBuf>)> {
    use VoxelCompounding::{Latest, Maximum, Mean};
    let modes = [
        ("MEAN", Some(Mean)),
        ("MAXIMUM", Some(Maximum)),
        ("LATEST", Some(Latest)),
        ("IMPORTANCE_MASK", None),
    ];
    match given.choice("CompoundingMode", &modes)? {
        Some(Some(mode)) => Ok((mode, None)),
        Some(None) => {
            let name = given.text("ImportanceMaskFilename");
            let name = given.needed("ImportanceMaskFilename", name)?;
            Ok((Mean, Some(given.path.parent().unwrap_or(Path::new("")).join(name))))
        }
        None => {
            let by_calculation =
                given.choice("Calculation", &[("WEIGHTED_AVERAGE", Mean), ("MAXIMUM", Maximum)])?;
            let is_off = given.choice("Compounding", &SWITCH)? == Some(false);
            Ok((
                by_calculation.filter(|mode| *mode == Maximum).unwrap_or(if is_off { Latest } else { Mean }),
                None,
            ))
        }
    }
}

fn hole_filling(section: &Element, path: &Path, unused: &mut Vec<String>) -> Result<Vec<Fill>> {
    let methods = [
        ("STICK", HoleFilling::Stick),
        ("NEAREST_NEIGHBOR", HoleFilling::Nearest),
        ("GAUSSIAN", HoleFilling::Gaussian),
        ("GAUSSIAN_ACCUMULATION", HoleFilling::GaussianAccumulation),
        ("DISTANCE_WEIGHT_INVERSE", HoleFilling::Distance),
    ];
    unused.extend(Attributes::of(section, path).unread());
    let mut fills = Vec::new();
    for element in &section.children {
        if !element.name.eq_ignore_ascii_case("HoleFillingElement") {
            unused.push(element.name.clone());
            continue;
        }
        let mut given = Attributes::of(element, path);
        let method = given.choice("Type", &methods)?;
        let mut fill = Fill::usual(given.needed("Type", method)?);
        let sizes = [1.0, fill.max_size().into()];
        if fill.method == HoleFilling::Stick {
            fill.size = given.needed_number("StickLengthLimit", sizes)? as u32;
            fill.sticks = given.needed_number("NumberOfSticksToUse", [0.0, 1000.0])? as u32;
        } else {
            fill.size = given.needed_number("Size", sizes)? as u32;
            fill.known_share = given.needed_number("MinimumKnownVoxelsRatio", [0.0, 1.0])?;
        }
        if matches!(fill.method, HoleFilling::Gaussian | HoleFilling::GaussianAccumulation) {
            fill.sigma = given.needed_number("Stdev", [0.01, 1000.0])?;
        }
        unused.extend(given.unread());
        fills.push(fill);
    }
    if fills.len() > MAX_FILLS {
        return Err(Error::file(path, format!("`HoleFilling` has over {MAX_FILLS} elements; remove some")));
    }
    Ok(fills)
}
