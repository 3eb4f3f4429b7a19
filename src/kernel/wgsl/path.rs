//! Works out which module an import means.

/// The segment that stands for the folder above, in the name of a module outside the shader's folder.
pub(super) const ABOVE: &str = "super";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum ModulePath {
    /// The shader itself, which its modules call `package`.
    Shader,
    /// A module under `package::`, by the rest of its path.
    Own(String),
    /// A module under `cineflow::`.
    BuiltIn(String),
}

impl ModulePath {
    /// The module that these segments mean, where this module's text has them.
    pub fn resolve(&self, segments: &[impl AsRef<str>]) -> Result<Self, String> {
        let segments: Vec<&str> = segments.iter().map(AsRef::as_ref).collect();
        let ups = segments.iter().take_while(|segment| **segment == ABOVE).count();
        let own = |path: &[&str]| if path.is_empty() { Self::Shader } else { Self::Own(path.join("::")) };
        match (segments.as_slice(), self) {
            _ if segments[ups..].contains(&ABOVE) => Err("`super` can only start an import's path".into()),
            (["cineflow", rest @ ..], _) => Ok(Self::BuiltIn(rest.join("::"))),
            (["package", rest @ ..], _) => Ok(own(rest)),
            ([ABOVE, ..], Self::Shader) => Ok(own(&segments[1..])),
            ([ABOVE, ..], Self::Own(importer)) => {
                let mut path: Vec<&str> = importer.split("::").collect();
                for _ in 0..ups {
                    if path.pop_if(|last| *last != ABOVE).is_none() {
                        path.push(ABOVE);
                    }
                }
                path.extend(&segments[ups..]);
                Ok(own(&path))
            }
            _ => Err("an import's path starts with `cineflow::`, `package::` or `super::`".into()),
        }
    }
}

impl std::fmt::Display for ModulePath {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Shader => write!(f, "package"),
            Self::Own(path) if path.split("::").next() == Some(ABOVE) => write!(f, "super::{path}"),
            Self::Own(path) => write!(f, "package::{path}"),
            Self::BuiltIn(name) if name.is_empty() => write!(f, "cineflow"),
            Self::BuiltIn(name) => write!(f, "cineflow::{name}"),
        }
    }
}
