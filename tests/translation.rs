//! Translates the kernels that the other tests compiled to Metal's and Direct3D's languages, and checks
//! the size of their workgroups. `scripts/test` collects them, and runs this last.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

fn shaders() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders")
}

fn dump_folder() -> PathBuf {
    std::env::var_os("CINEFLOW_DUMP_SHADERS").expect("run this through scripts/test").into()
}

/// The saved kernels. Of those that differ only in their constants and their grid, it gives one.
fn kernels(folder: &Path) -> Vec<(PathBuf, String)> {
    let dumped = files_in(folder).into_iter().filter(|path| path.extension().is_some());
    let keyed = dumped
        .chain(
            ["display/present.wgsl", "display/solids.wgsl", "gpu/stamp.wgsl"]
                .map(|name| shaders().join(name)),
        )
        .map(|path| {
            let text = std::fs::read_to_string(&path).unwrap();
            let lines = text.lines().map(|line| {
                match ["const ", "let t = id.y"].iter().any(|start| line.starts_with(start)) {
                    true => line.replace(|c: char| c.is_ascii_digit(), ""),
                    false => line.into(),
                }
            });
            (lines.collect::<String>(), (path, text))
        });
    keyed.collect::<BTreeMap<_, _>>().into_values().collect()
}

/// A `narrow` kernel was made for a device with WebGPU's default limits and no 64-bit types. DirectX 12
/// has none where it has only its old compiler, which goes up to shader model 5.1.
fn check(text: &str, is_narrow: bool) -> Result<(), Box<dyn std::error::Error>> {
    let module = naga::front::wgsl::parse_str(text)?;
    // wgpu offers f64 on neither back end, so no such kernel is made there.
    if !is_narrow && module.types.iter().any(|(_, known)| known.inner.scalar() == Some(naga::Scalar::F64)) {
        return Ok(());
    }
    let mut capabilities = Capabilities::SHADER_FLOAT16_IN_FLOAT32 | Capabilities::IMMEDIATES;
    capabilities.set(Capabilities::SHADER_INT64, !is_narrow);
    let info =
        Validator::new(ValidationFlags::all(), Capabilities::default() | capabilities).validate(&module)?;
    let limits = cineflow::interop::wgpu::Limits::default();
    // Only the FFT sizes its workgroup memory to its device, and the software driver has 32 KiB.
    let is_roomy_fft = !is_narrow && text.contains("_own_exchange: array<");
    let max_bytes = if is_roomy_fft { 32 << 10 } else { limits.max_compute_workgroup_storage_size };
    let shared =
        module.global_variables.iter().filter(|(_, known)| known.space == naga::AddressSpace::WorkGroup);
    let bytes: u32 = shared.map(|(_, known)| module.types[known.ty].inner.size(module.to_ctx())).sum();
    let threads = module.entry_points.iter().map(|entry| entry.workgroup_size.iter().product()).max();
    if bytes > max_bytes || threads > Some(limits.max_compute_invocations_per_workgroup) {
        return Err(format!("a workgroup has {threads:?} invocations and {bytes} bytes").into());
    }
    msl::write_string(
        &module,
        &info,
        &msl::Options { lang_version: (2, 3), ..Default::default() },
        &Default::default(),
    )?;
    let shader_model = if is_narrow { hlsl::ShaderModel::V5_1 } else { hlsl::ShaderModel::V6_0 };
    let options =
        hlsl::Options { shader_model, immediates_target: Some(Default::default()), ..Default::default() };
    hlsl::Writer::new(String::new(), &options, &Default::default()).write(&module, &info, None)?;
    Ok(())
}

#[track_caller]
fn check_all(folder: &Path, is_narrow: bool) {
    let kernels = kernels(folder);
    let fault = |(path, text): &(PathBuf, String)| {
        Some(format!("{}: {}", path.display(), check(text, is_narrow).err()?))
    };
    assert_eq!(kernels.iter().filter_map(fault).collect::<Vec<_>>(), [""; 0]);
    assert!(kernels.len() > 100, "only {} kernels were saved", kernels.len());
}

#[test]
fn every_kernel_translates_to_msl_and_hlsl() {
    // The library compiles with this much stack, which its longest chains of operators need.
    let thread = std::thread::Builder::new().stack_size(64 << 20);
    thread.spawn(|| check_all(&dump_folder(), false)).unwrap().join().unwrap();
}

/// The self-test saves these under the mock loader, which is for Linux.
#[cfg(target_os = "linux")]
#[test]
fn the_kernels_of_a_narrow_device_keep_to_its_limits_and_use_no_64_bit_types() {
    check_all(&dump_folder().join("narrow"), true);
}

#[test]
fn windows_builds_link_the_compiler_for_shader_model_6() {
    let tree = std::process::Command::new(env!("CARGO"))
        .args([
            "tree",
            "--locked",
            "--target",
            "x86_64-pc-windows-msvc",
            "--edges",
            "normal",
            "--prefix",
            "none",
        ])
        .args(["--package", "cineflow-python"])
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&tree.stdout).contains("mach-dxcompiler-rs"), "{tree:?}");
}

/// A line of code without its spaces, and without what linking and fusing add to names.
fn as_written(line: &str) -> String {
    let after = |word: &str, prefix: &str, end: &str| -> Option<String> {
        Some(word.strip_prefix(prefix)?.split_once(end)?.1.into())
    };
    let words = cineflow::kernel::syntax::words(line).map(|word| {
        let word = after(word, "cf_step", "_own_").unwrap_or(word.into());
        after(&word, "cf_module", "_").unwrap_or(word)
    });
    // A fused piece's `params` is `cf_params.cf_step0`, or that of a later step.
    let code: String = words.collect();
    let parts = code.split("cf_params.cf_step").enumerate();
    let parts =
        parts.map(|(at, part)| if at == 0 { part } else { part.trim_start_matches(char::is_numeric) });
    parts.collect::<Vec<_>>().join("params")
}

/// Whether `line` is what `pattern` can become when each of its placeholders, such as `$NAME`, is filled.
fn fits(line: &str, pattern: &[String]) -> bool {
    let rest = line.strip_prefix(&pattern[0]);
    pattern[1..].iter().fold(rest, |rest, part| Some(rest?.split_once(part)?.1)).is_some()
}

/// The parts of a shader file's line that lie around its placeholders.
fn pattern(line: &str) -> Vec<String> {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    let parts = line.split('$').enumerate();
    parts
        .map(|(at, part)| as_written(if at == 0 { part } else { part.trim_start_matches(is_in_name) }))
        .collect()
}

#[test]
fn every_shader_file_is_in_some_kernel() {
    let kernels = kernels(&dump_folder());
    let lines: HashSet<&str> = kernels.iter().flat_map(|(_, text)| text.lines()).collect();
    let lines: HashSet<String> = lines.into_iter().map(as_written).collect();
    let is_used = |path: &PathBuf| {
        let text = std::fs::read_to_string(path).unwrap();
        // A short line, such as a lone brace, would be found in any kernel.
        let mut telling = text.lines().filter(|line| as_written(line).len() > 20).map(pattern);
        telling.any(|pattern| lines.iter().any(|line| fits(line, &pattern)))
    };
    // The guard is added after a kernel is saved, and `src/gpu/guard.rs` has its test.
    let unused: Vec<_> = files_in(&shaders())
        .into_iter()
        .filter(|path| !is_used(path) && !path.ends_with("guard.wgsl"))
        .collect();
    assert_eq!(unused, [Path::new(""); 0]);
}
