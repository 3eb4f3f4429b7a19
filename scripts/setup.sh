# shellcheck shell=bash
# Shared by the other scripts: installs what is missing, and says so.

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed. There, it would be: $*" >&2
        return
    fi
    local package missing=()
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    if [ ${#missing[@]} -gt 0 ]; then
        echo "Installing with apt-get: ${missing[*]}" >&2
        as_root apt-get update -qq
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
    fi
}

need_rust() {
    local wanted found
    wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    PATH="${CARGO_HOME:-$HOME/.cargo}/bin:$PATH"
    found=$(cargo --version 2>/dev/null | cut -d' ' -f2) || true
    if printf '%s\n' "$wanted" "${found:-0}" | sort --check=quiet --version-sort; then
        return
    fi
    echo "Installing Rust $wanted with rustup" >&2
    if ! command -v rustup >/dev/null; then
        need_packages ca-certificates curl
        curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path --default-toolchain none
    fi
    rustup toolchain install "$wanted" --profile minimal --component clippy,rustfmt
    export RUSTUP_TOOLCHAIN=$wanted
}

# A linker, Vulkan with Mesa's drivers (the software one among them), and what a window loads.
need_runtime() {
    need_packages gcc libc6-dev libvulkan1 mesa-vulkan-drivers libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1
    need_rust
    # Mesa complains on every start if this is not set.
    export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}
}

# Makes a Python environment under target/ with these packages, and names its interpreter in
# CINEFLOW_PYTHON. The tests take their expected values from NumPy and SciPy.
need_python() {
    local folder=$PWD/target/python
    if [ ! -x "$folder/bin/pip" ]; then
        python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
        python3 -m venv "$folder" || return
    fi
    "$folder/bin/pip" install --quiet --disable-pip-version-check "$@" || return
    export CINEFLOW_PYTHON=$folder/bin/python
}

# Installs ONNX Runtime from its Python package, and names its library in ORT_DYLIB_PATH, unless that is set.
# Each step checks for failure itself, because `set -e` does not hold for a caller that can do without it.
need_onnxruntime() {
    [ -z "${ORT_DYLIB_PATH:-}" ] || return 0
    if ! ORT_DYLIB_PATH=$(onnxruntime_library); then
        echo "Installing ONNX Runtime into target/python" >&2
        need_python onnxruntime && ORT_DYLIB_PATH=$(onnxruntime_library) || return
    fi
    export ORT_DYLIB_PATH
}

onnxruntime_library() {
    local library
    for library in "$PWD"/target/python/lib/*/site-packages/onnxruntime/capi/libonnxruntime.{so*,*dylib}; do
        [ -f "$library" ] && echo "$library" && return
    done
    return 1
}

# Installs PyTorch and its ONNX exporters, which are too large for the tests, and names their interpreter in TORCH_PYTHON.
need_torch() {
    local folder=$PWD/target/peers/torch
    need_packages python3-venv
    [ -x "$folder/bin/pip" ] || python3 -m venv "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check torch torchvision timm onnx onnxscript onnxruntime
    export TORCH_PYTHON=$folder/bin/python
}

# Installs ultraspy and zea, which are too large for the tests, and names their interpreter in PEERS_PYTHON.
need_beamforming_peers() {
    local folder=$PWD/target/peers/beamformers
    need_packages python3-venv
    [ -x "$folder/bin/pip" ] || python3 -m venv "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check ultraspy==1.2.7 zea==0.1.8 jax pyuff-ustb
    export PEERS_PYTHON=$folder/bin/python
}

# Builds the workspace, and makes `import cineflow` find the package in python/.
need_package_built() {
    local profile=${1:---debug} library
    export PYO3_BUILD_EXTENSION_MODULE=1 PYTHONPATH=$PWD/python
    if [ "$profile" = --release ]; then
        cargo build --locked --workspace --release
    else
        # With the examples, the libraries get the features that the tests' build has, and are built once.
        cargo build --locked --workspace --lib --examples
    fi
    for library in "${CARGO_TARGET_DIR:-target}/${profile#--}"/lib_core.{so,dylib}; do
        [ ! -f "$library" ] || install "$library" python/cineflow/_core.abi3.so
    done
}

# Builds the stand-in for the Vulkan loader that makes the software driver act as hardware does, and names
# its folder in CINEFLOW_MOCK_LOADER. Its source lists its settings.
need_mock_loader() {
    [ "$(uname)" = Linux ] || return 0
    need_packages libvulkan-dev
    export CINEFLOW_MOCK_LOADER=$PWD/target/mock-loader
    mkdir -p "$CINEFLOW_MOCK_LOADER"
    # Once unloaded, it would give way to the real loader, which has the same name.
    cc -O1 -Wall -Werror -shared -fPIC -Wl,-z,nodelete -DREAL_LOADER="\"$(vulkan_loader)\"" \
        -o "$CINEFLOW_MOCK_LOADER/libvulkan.so.1" tests/suite/hardware/mock_loader.c
}

vulkan_loader() {
    realpath "$(cc -print-file-name=libvulkan.so.1)"
}
