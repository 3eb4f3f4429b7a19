use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::toolkit::kernels::with_pixels;
use crate::graph::PortList;
use crate::kernel::syntax;
use crate::{
    DType, Description, Error, Image, ImageOrLabels, ImageSpec, Input, Kernel, OptionalInput, Output,
    Parameter, Plan, Process, Result, Wgsl, ports,
};

const HELP: &str = "Runs your own WGSL for each pixel.";
const DETAILS: &str = "\
The WGSL defines `fn pixel` or `fn source`, as `docs/kernels.md` describes. The input is bound as `image`,
and a second one as `other`. Each `params.NAME` in it is a further parameter, of type `f32`, which must be
given. It may import files beside it, as `docs/shaders.md` describes. The viewer reads the files again when
one is saved.";

/// The keys that a step or a pipeline file sets on this node, which no `params.NAME` may take.
const OWN_KEYS: [&str; 7] = ["type", "file", "code", "to", "channels", "input", "other"];

ports! {
    /// The ports of [`CustomKernel`].
    #[non_exhaustive]
    pub struct CustomKernelPorts {
        /// Bound as `image`.
        input: Input<ImageOrLabels>,
        /// Bound as `other`.
        other: OptionalInput<ImageOrLabels>,
        /// The result, which has the input's size.
        output: Output<Image>,
    }
}

/// A node that is nothing but WGSL; the step `wgsl`.
///
/// The WGSL defines `fn pixel` or `fn source`, with the input bound as `image`. Each `params.NAME`
/// in it is a parameter of type `f32`.
///
/// ```
/// let code = "fn pixel(image: image_float) -> output_float { return image * params.gain; }";
/// let louder = cineflow::CustomKernel::new(code).parameter("gain", 1.5);
/// ```
#[derive(Debug, Default)]
#[must_use]
pub struct CustomKernel {
    file: Option<PathBuf>,
    code: Option<String>,
    to: Option<DType>,
    channels: Option<u32>,
    numbers: Vec<(String, Option<f64>)>,
    /// The shader that compiled last, and the input that it compiled for.
    good: Option<(Wgsl, ImageSpec)>,
    /// The file's shader as it was last read, whether or not it compiled.
    seen: Option<Wgsl>,
}

impl CustomKernel {
    /// Makes the node from WGSL text.
    pub fn new(code: &str) -> Self {
        // Code that does not link is refused when the node is planned.
        let numbers = parameters(&plain(code.into()).unwrap_or_else(|_| code.into()));
        Self { code: Some(code.into()), numbers, ..Self::default() }
    }

    /// Makes the node from a `.wgsl` file, which may import the files beside it.
    pub fn from_file(path: impl Into<PathBuf>) -> Result<Self> {
        let path = path.into();
        Ok(Self {
            numbers: parameters(&plain(Wgsl::from_file(&path)?)?),
            file: Some(path),
            ..Self::default()
        })
    }

    /// Sets `params.NAME`.
    pub fn parameter(mut self, name: &str, value: f64) -> Self {
        self.numbers.retain(|(known, _)| known != name);
        self.numbers.push((name.into(), Some(value)));
        self
    }

    /// Sets the result's type, which is otherwise the input's.
    pub fn to(self, to: DType) -> Self {
        Self { to: Some(to), ..self }
    }

    /// Sets the result's channels, which are otherwise the input's.
    pub fn channels(self, channels: u32) -> Self {
        Self { channels: Some(channels), ..self }
    }

    /// A file is tried once for each new text, and only when a parameter is set: an error then
    /// refuses that, where at any other time it would end the run.
    fn wgsl(&mut self, input: &ImageSpec) -> Result<Wgsl> {
        let path = match (&self.file, &self.code) {
            (Some(path), None) => path,
            (None, Some(code)) => return Ok(code.into()),
            _ => return Err(Error::invalid("it needs either `file` or `code`; give one of them")),
        };
        match (&self.good, Wgsl::from_file(path)) {
            (Some((good, spec)), now) if spec != input || now.as_ref().ok() == self.seen.as_ref() => {
                Ok(good.clone())
            }
            (_, now) => {
                self.seen = now.as_ref().ok().cloned();
                now
            }
        }
    }
}

fn imports(file: &Path) -> Vec<PathBuf> {
    Wgsl::from_file(file).map(|shader| shader.files().to_vec()).unwrap_or_default()
}

/// A shader with all that it imports, before the input is known.
fn plain(wgsl: Wgsl) -> Result<String> {
    with_pixels(wgsl, &ImageSpec::new(1, 1, DType::F32)).to_plain()
}

/// Each `params.NAME` in the code, as yet without a value.
fn parameters(code: &str) -> Vec<(String, Option<f64>)> {
    let words: Vec<&str> = syntax::words(code).collect();
    let names: BTreeSet<&str> =
        words.windows(3).filter(|three| three[..2] == ["params", "."]).map(|three| three[2]).collect();
    names.into_iter().map(|name| (name.into(), None)).collect()
}

fn as_typed(name: &str) -> String {
    name.to_lowercase().replace('_', "-")
}

impl Process for CustomKernel {
    type Ports = CustomKernelPorts;

    fn describe(&self) -> Description<Self> {
        let description = Description::new("wgsl", HELP)
            .details(DETAILS)
            .parameter(
                Parameter::new("file", "A file of WGSL.", |node: &mut Self| &mut node.file)
                    .with_companions(imports),
            )
            .parameter(Parameter::new("code", "The WGSL itself, in place of a file.", |node: &mut Self| {
                &mut node.code
            }))
            .parameter(Parameter::new("to", "The result's type; else the input's.", |node: &mut Self| {
                &mut node.to
            }))
            .parameter(
                Parameter::new("channels", "The result's channels; else the input's.", |node: &mut Self| {
                    &mut node.channels
                })
                .range(1.0, 4.0),
            )
            .shaping(["file", "code"]);
        self.numbers.iter().enumerate().fold(description, |description, (index, (name, _))| {
            let (typed, help) = (as_typed(name), format!("`params.{name}` in the WGSL."));
            description
                .parameter(Parameter::new(&typed, &help, move |node: &mut Self| &mut node.numbers[index].1))
        })
    }

    fn adapt(&mut self, _: &mut PortList, _: Self::Ports) -> Result<()> {
        // A node that was made from its WGSL has its parameters already.
        if self.numbers.is_empty() {
            self.numbers = match (&self.file, &self.code) {
                (Some(file), _) => Self::from_file(file)?.numbers,
                (None, Some(code)) => Self::new(code).numbers,
                (None, None) => Vec::new(),
            };
        }
        Ok(())
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        let wgsl = self.wgsl(&spec)?;
        let mut taken: BTreeSet<String> = OWN_KEYS.map(String::from).into();
        if let Some((name, _)) = self.numbers.iter().find(|(name, _)| !taken.insert(as_typed(name))) {
            return Err(wgsl.error(
                None,
                format!("`params.{name}` would be set as `{}`, which is taken; rename it", as_typed(name)),
            ));
        }
        let shader = with_pixels(wgsl.clone(), &spec);
        let is_remap = shader.declares("source")? && !shader.declares("pixel")?;
        let kernel = if is_remap { Kernel::remap(shader) } else { Kernel::pixel(shader) };
        let mut kernel = kernel.noting_clips().bind("image", ports.input);
        if let Some(other) = plan.present(ports.other) {
            kernel = kernel.bind("other", other);
        }
        for (name, value) in &self.numbers {
            let value = value.filter(|_| syntax::is_name(name));
            kernel = kernel.parameter(
                name,
                value.ok_or_else(|| {
                    Error::invalid(format!("the WGSL uses `params.{name}`; give it a number"))
                })? as f32,
            );
        }
        let output = spec
            .with_dtype(self.to.unwrap_or(spec.dtype()))
            .with_channels(self.channels.map_or(spec.channels(), |channels| channels as usize));
        plan.runs_foreign_code();
        plan.compute(ports.output, output, kernel)?;
        self.good = Some((wgsl, spec));
        Ok(())
    }
}
