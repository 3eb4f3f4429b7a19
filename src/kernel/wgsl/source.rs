//! A shader as its author gives it: text, with the modules and placeholders that belong to it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::Error;

/// The text of a shader, with its name for error messages and all that it imports.
///
/// Plain WGSL converts into it from any string. It may also import from other modules, and hold
/// placeholders such as `$NAME`. `docs/shaders.md` explains both.
///
/// ```
/// use cineflow::{Kernel, Wgsl};
///
/// let shader = "import cineflow::angle::angle_of;
///               import package::units::DEGREES;
///               fn pixel(flow: vec2f) -> f32 { return angle_of(flow) * DEGREES; }";
/// let wgsl = Wgsl::from(shader).with_module("units", "const DEGREES = 57.29578;");
/// assert!(wgsl.to_plain()?.contains("atan("));
/// let kernel = Kernel::pixel(wgsl);
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Wgsl {
    pub(super) text: Arc<str>,
    setting: Arc<Setting>,
}

/// All that belongs to a shader besides its own text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Setting {
    /// The name that errors give, which is usually a file's.
    pub name: Option<Arc<str>>,
    /// The files that were read: the shader's own, and then those that it imports.
    pub files: Vec<PathBuf>,
    /// The modules under `package::`, by the rest of their paths.
    pub modules: BTreeMap<String, Source>,
    pub definitions: BTreeMap<String, Definition>,
    /// The full paths of what the shader imports besides that which its text names.
    pub imports: Vec<String>,
    /// Generated declarations, which every module may use without an import.
    pub generated: String,
    /// If marked loops are written out, the constants that their bounds may use.
    pub unrolling: Option<Vec<(String, i32)>>,
}

/// One text of WGSL: a shader's own, or a module's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Source {
    pub text: Arc<str>,
    pub name: Option<Arc<str>>,
    /// The Rust function without which this built-in module does not compile.
    pub set_up_by: Option<&'static str>,
}

/// What replaces a placeholder.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Definition {
    pub text: String,
    pub must_be_used: bool,
}

/// Embeds a file of WGSL in the program, as a [`Wgsl`](crate::Wgsl) whose errors name that file.
///
/// The path is relative to the Rust file, as that of [`include_str!`] is. Other files are not embedded
/// with it: give each to [`Wgsl::with_module`](crate::Wgsl::with_module).
///
/// ```ignore
/// let blur = include_wgsl!("blur.wgsl").with_module("weights", include_wgsl!("weights.wgsl"));
/// ```
#[macro_export]
macro_rules! include_wgsl {
    ($path:expr) => {
        $crate::Wgsl::named($path.trim_start_matches("../"), include_str!($path))
    };
}

impl Source {
    pub fn new(text: Arc<str>, name: Option<Arc<str>>) -> Self {
        Self { text, name, set_up_by: None }
    }

    /// An error in this text. It quotes the line, which counts from 1.
    pub fn error(&self, line: Option<u32>, problem: impl Into<String>) -> Error {
        let mut problem = problem.into();
        if let Some(function) = self.set_up_by {
            problem += &format!(" (a kernel that imports this module needs `{function}`)");
        }
        if let Some(code) = line.and_then(|line| self.text.lines().nth((line as usize).checked_sub(1)?)) {
            problem += &format!("\n    {}", code.trim());
        }
        let origin = self.name.as_ref().map_or("its WGSL".into(), |name| format!("`{name}`"));
        Error::Shader { origin, line, problem }
    }
}

impl<T: AsRef<str>> From<T> for Wgsl {
    fn from(text: T) -> Self {
        Self { text: text.as_ref().into(), setting: Arc::default() }
    }
}

impl Wgsl {
    /// Text whose errors give this name, which is usually that of its file.
    pub fn named(name: &str, text: &str) -> Self {
        Self {
            text: text.into(),
            setting: Arc::new(Setting { name: Some(name.into()), ..Setting::default() }),
        }
    }

    /// Supplies the module that `import package::NAME::…` and `import super::NAME::…` mean.
    ///
    /// The module is a file's text or generated text. Its own modules and placeholders come with it.
    /// A later module of the same name replaces an earlier one.
    pub fn with_module(mut self, name: &str, module: impl Into<Self>) -> Self {
        let (module, setting) = (module.into(), self.setting_mut());
        let Setting { name: file, files, modules, definitions, .. } = Arc::unwrap_or_clone(module.setting);
        setting.files.extend(files);
        setting.modules.extend(modules);
        setting.definitions.extend(definitions);
        let source = Source::new(module.text, file.or_else(|| Some(format!("package::{name}").into())));
        setting.modules.insert(name.into(), source);
        self
    }

    /// Has the shader import `path`, such as `cineflow::strips::thread`, without saying so in its text.
    ///
    /// A helper uses this to give a shader the function that the kernel starts at. That function's
    /// module calls back into the shader through an import such as `import package::strip;`.
    pub fn with_import(mut self, path: &str) -> Self {
        self.setting_mut().imports.push(path.into());
        self
    }

    /// Replaces the placeholder `$NAME` with `text`, in the shader and in all that it imports.
    ///
    /// A placeholder without a definition is an error, and so is a definition without a placeholder.
    /// The text may hold other placeholders.
    ///
    /// ```
    /// let wgsl = cineflow::Wgsl::from("fn zero_$TYPE() -> $TYPE { return 0; }").define("TYPE", "u32");
    /// assert_eq!(wgsl.to_plain()?.trim(), "fn zero_u32() -> u32 { return 0; }");
    /// # Ok::<(), cineflow::Error>(())
    /// ```
    pub fn define(self, name: &str, text: impl ToString) -> Self {
        self.with_definition(name, Definition { text: text.to_string(), must_be_used: true })
    }

    /// Like [`Wgsl::define`], for a helper that serves many shaders: the placeholder need not occur.
    pub fn define_optional(self, name: &str, text: impl ToString) -> Self {
        self.with_definition(name, Definition { text: text.to_string(), must_be_used: false })
    }

    fn with_definition(mut self, name: &str, definition: Definition) -> Self {
        self.setting_mut().definitions.insert(name.into(), definition);
        self
    }

    /// Adds generated declarations. They may use the shader's own names and its placeholders, and
    /// every module may use them without an import.
    pub(crate) fn with_generated(mut self, declarations: &str) -> Self {
        self.setting_mut().generated.extend([declarations, "\n"]);
        self
    }

    /// Has the loops that are marked `/* unrolled */` written out. Their bounds may use `constants`.
    pub(crate) fn unrolled(mut self, constants: Vec<(String, i32)>) -> Self {
        self.setting_mut().unrolling = Some(constants);
        self
    }

    /// The files that [`Wgsl::from_file`] read: the shader's own, and then those that it imports.
    pub fn files(&self) -> &[PathBuf] {
        &self.setting.files
    }

    /// Makes an [`Error::Shader`] that names this shader, and quotes its `line` if one is given.
    pub fn error(&self, line: Option<u32>, problem: impl Into<String>) -> Error {
        self.source().error(line, problem)
    }

    pub(super) fn source(&self) -> Source {
        Source::new(self.text.clone(), self.setting.name.clone())
    }

    pub(super) fn setting(&self) -> &Setting {
        &self.setting
    }

    pub(super) fn setting_mut(&mut self) -> &mut Setting {
        Arc::make_mut(&mut self.setting)
    }
}
