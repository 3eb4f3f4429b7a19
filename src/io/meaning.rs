//! Header fields of our own, for what frames mean and a format's own fields cannot say.
//!
//! Each is written only where it differs from what a reader knows without it: for the whole file from the
//! format's fields, and for a later frame from the first.

use crate::frame::{Fan, Geometry, ImageSpec, Orientation, Quantity, Region, Scale, Scan, Unit, ValueRange};

/// How many axes a frame has, if the file gives it another number for the sake of other programs.
pub(super) const AXES: &str = "CineflowAxes";
const SPACING: &str = "CineflowSpacing";
const ASPECT: &str = "CineflowPixelAspect";
const ORIGIN: &str = "CineflowOrigin";
const DIRECTION: &str = "CineflowDirection";
const REGIONS: &str = "CineflowRegions";
const SCAN: &str = "CineflowScan";
const SHOWN: &str = "CineflowShown";
const QUANTITY: &str = "CineflowQuantity";
const RANGE: &str = "CineflowRange";

const UNKNOWN: &str = "unknown";
const NONE: &str = "none";

/// Whether a field is one of these, and so no metadata.
pub(super) fn is_own(name: &str) -> bool {
    [AXES, SPACING, ASPECT, ORIGIN, DIRECTION, REGIONS, SCAN, SHOWN, QUANTITY, RANGE].contains(&name)
}

/// The range, unless it only follows from the type.
pub(super) fn stated_range(spec: &ImageSpec) -> Option<ValueRange> {
    spec.range().filter(|_| spec.range() != spec.with_range(None).range())
}

/// The pixels' shape, unless it only follows from the spacing or the regions.
fn stated_aspect(geometry: &Geometry) -> Option<f64> {
    geometry.with_spacing([0.0; 3]).pixel_aspect()
}

/// The quantity, if files keep it by name.
pub(super) fn named_quantity(spec: &ImageSpec) -> Quantity {
    Some(spec.quantity()).filter(|quantity| Quantity::NAMED.contains(quantity)).unwrap_or_default()
}

/// The spacing, origin and direction alone.
pub(super) fn grid(geometry: &Geometry) -> Geometry {
    let placed = Geometry::default().with_origin(geometry.origin()).with_direction(geometry.direction());
    placed.with_spacing(geometry.spacing().unwrap_or([0.0; 3]))
}

/// What a reader knows of `spec` from a header that states this geometry and the ends of the range.
pub(super) fn plain(spec: &ImageSpec, geometry: Geometry) -> ImageSpec {
    let ends = stated_range(spec).and_then(|range| ValueRange::new(range.min(), range.max()));
    spec.with_new_values().with_geometry(geometry).with_range(ends)
}

/// Whether the image's axes run along those of space, but for rounding.
pub(super) fn is_unturned(spec: &ImageSpec) -> bool {
    let (own, plain) = (spec.geometry().direction(), Geometry::default().direction());
    own[..spec.axes()].as_flattened().iter().zip(plain.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-9)
}

fn is_shown_as(spec: &ImageSpec, orientation: Orientation) -> bool {
    spec.orientation().ways()[..spec.axes()] == orientation.ways()[..spec.axes()]
}

/// Sets the orientation, unless it differs only along the third axis of a 2D image.
pub(super) fn shown_as(spec: ImageSpec, orientation: Orientation) -> ImageSpec {
    let by_direction = spec.with_orientation(Orientation::nearest(spec.geometry().direction(), spec.axes()));
    if is_shown_as(&by_direction, orientation) { by_direction } else { spec.with_orientation(orientation) }
}

/// The fields that make `spec` of `known`, which has the same shape.
pub(super) fn differences(spec: &ImageSpec, known: &ImageSpec) -> Vec<(&'static str, String)> {
    let mut fields = Vec::new();
    if spec == known {
        return fields;
    }
    let (new, old, axes) = (spec.geometry(), known.geometry(), spec.axes());
    if spec.spacing() != known.spacing() {
        fields.push((SPACING, new.spacing().map_or(UNKNOWN.into(), |spacing| listed(&spacing))));
    }
    if stated_aspect(new) != stated_aspect(old) {
        fields.push((ASPECT, stated_aspect(new).map_or(UNKNOWN.into(), |aspect| aspect.to_string())));
    }
    if new.origin() != old.origin() {
        fields.push((ORIGIN, listed(&new.origin())));
    }
    if new.direction()[..axes] != old.direction()[..axes] {
        fields.push((DIRECTION, listed(new.direction().as_flattened())));
    }
    if new.regions() != old.regions() {
        let regions: Vec<String> = new.regions().iter().map(region_text).collect();
        fields.push((REGIONS, if regions.is_empty() { NONE.into() } else { regions.join("; ") }));
    }
    if new.scan() != old.scan() {
        fields.push((SCAN, scan_text(new.scan())));
    }
    if !is_shown_as(known, spec.orientation()) {
        fields.push((SHOWN, spec.orientation().ways().join(" ")));
    }
    if named_quantity(spec) != named_quantity(known) {
        fields.push((QUANTITY, named_quantity(spec).name().into()));
    }
    if spec.range() != known.range() {
        fields.push((RANGE, stated_range(spec).map_or(UNKNOWN.into(), range_text)));
    }
    fields
}

/// `known` with what the `fields` say. A problem is without the file's name.
pub(super) fn with_fields<'a>(
    known: ImageSpec,
    fields: impl Iterator<Item = (&'a str, &'a str)>,
) -> Result<ImageSpec, String> {
    let mut fields = fields.filter(|(name, _)| is_own(name)).peekable();
    if fields.peek().is_none() {
        return Ok(known);
    }
    let (mut spec, mut geometry) = (known, *known.geometry());
    let (mut regions, mut orientation) = (geometry.regions().to_vec(), known.orientation());
    for (name, text) in fields {
        let words: Vec<&str> = text.split_whitespace().collect();
        let mut take = || {
            match (name, &words[..]) {
                (SPACING, [UNKNOWN]) => geometry = geometry.with_spacing([0.0; 3]),
                (SPACING, words) => geometry = geometry.with_spacing(numbers(words)?),
                (ASPECT, [UNKNOWN]) => geometry = geometry.with_pixel_aspect(0.0),
                (ASPECT, _) => geometry = geometry.with_pixel_aspect(number(text)?),
                (ORIGIN, words) => geometry = geometry.with_origin(numbers(words)?),
                (DIRECTION, words) => {
                    geometry = geometry.with_direction(numbers::<9>(words)?.as_chunks().0.try_into().ok()?);
                }
                (REGIONS, [NONE]) => regions.clear(),
                (REGIONS, _) => regions = text.split(';').map(region).collect::<Option<_>>()?,
                (SCAN, words) => geometry = geometry.with_scan(scan(words)?),
                (SHOWN, words) => orientation = shown(words)?,
                (QUANTITY, _) => spec = spec.with_quantity(Quantity::named(text)?),
                (RANGE, [UNKNOWN]) => spec = spec.with_range(None),
                (RANGE, words) => spec = spec.with_range(range(words)?),
                _ => {}
            }
            Some(())
        };
        take().ok_or_else(|| format!("`{name}` is not as cineflow writes it; correct or remove it"))?;
    }
    Ok(shown_as(spec.with_geometry(geometry.with_regions(&regions)), orientation))
}

/// Like [`with_fields`], for the fields of a whole file whose format's own say `stated`.
///
/// Other programs copy our fields without knowing them. So a place or a scale that one has stated since holds.
pub(super) fn with_shared_fields<'a>(
    known: ImageSpec,
    stated: &ImageSpec,
    fields: impl Iterator<Item = (&'a str, &'a str)>,
) -> Result<ImageSpec, String> {
    let is_open = |(name, _): &(&str, &str)| match *name {
        ORIGIN => stated.geometry().origin() == [0.0; 3],
        DIRECTION => is_unturned(stated),
        _ => true,
    };
    let spec = with_fields(known, fields.filter(is_open))?;
    let is_overruled = |stated: &[f64; 3]| {
        let agrees = |own: Vec<f64>| own.iter().zip(stated).all(|(a, b)| (a / b - 1.0).abs() < 1e-6);
        stated[..spec.axes()].iter().any(|step| *step != 1.0) && !spec.spacing().is_some_and(agrees)
    };
    Ok(match stated.geometry().spacing().filter(is_overruled) {
        Some(spacing) => spec.with_geometry(spec.geometry().with_spacing(spacing)),
        None => spec,
    })
}

pub(super) fn listed(numbers: &[f64]) -> String {
    numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(" ")
}

fn number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.is_finite())
}

fn numbers<const N: usize>(words: &[&str]) -> Option<[f64; N]> {
    words.iter().map(|word| number(word)).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn unit_name(unit: Unit) -> &'static str {
    if unit == Unit::None { NONE } else { unit.symbol() }
}

/// Its first and last pixel, and for each axis the step, its unit and the pixel where the scale is 0.
fn region_text(region: &Region) -> String {
    let [x, y] = region.scales.map(|Scale { unit, step, zero }| {
        format!("{step} {} {}", unit_name(unit), zero.map_or(UNKNOWN.into(), |zero| zero.to_string()))
    });
    format!("{} {} {x} {y}", listed(&region.first), listed(&region.last))
}

fn region(text: &str) -> Option<Region> {
    let words: [&str; 10] = text.split_whitespace().collect::<Vec<_>>().try_into().ok()?;
    let scale = |words: &[&str]| {
        let unit = if words[1] == NONE { Unit::None } else { Unit::with_symbol(words[1])? };
        let zero = if words[2] == UNKNOWN { None } else { Some(number(words[2])?) };
        Some(Scale { unit, step: number(words[0])?, zero })
    };
    let scales = [scale(&words[4..7])?, scale(&words[7..])?];
    Some(Region::new(numbers(&words[..2])?, numbers(&words[2..4])?, scales))
}

fn scan_text(scan: Scan) -> String {
    match scan {
        Scan::Unstated => UNKNOWN.into(),
        Scan::Converted => "converted".into(),
        Scan::Fan(Fan { first, steps, radius, apex }) => {
            format!("fan {} {} {radius} {apex}", listed(&first), listed(&steps))
        }
    }
}

fn scan(words: &[&str]) -> Option<Scan> {
    match words {
        [UNKNOWN] => Some(Scan::Unstated),
        ["converted"] => Some(Scan::Converted),
        ["fan", rest @ ..] => {
            let [angle, depth, across, along, radius, apex] = numbers(rest)?;
            let fan = Fan { first: [angle, depth], steps: [across, along], radius, apex };
            (across.is_normal() && along.is_normal()).then_some(Scan::Fan(fan))
        }
        _ => None,
    }
}

fn shown(words: &[&str]) -> Option<Orientation> {
    let along = |word: &str| {
        let index = Orientation::WAYS.iter().position(|known| *known == word)?;
        Some([0, 1, 2].map(|screen| if screen == index / 2 { [1.0, -1.0][index % 2] } else { 0.0 }))
    };
    let [x, y, z] = words else { return None };
    let direction = [along(x)?, along(y)?, along(z)?];
    Some(Orientation::nearest(direction, 3)).filter(|nearest| nearest.direction() == direction)
}

pub(super) fn range_text(range: ValueRange) -> String {
    format!("{} {}{}", range.min(), range.max(), if range.is_chosen() { " chosen" } else { "" })
}

pub(super) fn range(words: &[&str]) -> Option<ValueRange> {
    let ends = words.strip_suffix(&["chosen"]);
    let [min, max] = numbers(ends.unwrap_or(words))?;
    ValueRange::new(min, max).map(|range| if ends.is_some() { range.chosen() } else { range })
}
