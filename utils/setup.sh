# Sourced by the scripts that need Tosaic built. It puts the tools and the Python
# environment first on PATH.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=${TOSAIC_VENV:-$root/build/venv}
export PATH="$root/build/bin:$venv/bin:$PATH"
# ccache would otherwise hash GCC's huge precompiled header for every file.
export CCACHE_INODECACHE=1

# The other architecture is cross-compiled for, and emulated.
case $(uname -m) in
x86_64) cross_compiler=gcc-aarch64-linux-gnu cross_libc=libc6-dev-arm64-cross ;;
aarch64) cross_compiler=gcc-x86-64-linux-gnu cross_libc=libc6-dev-amd64-cross ;;
*) echo "Tosaic builds on x86-64 and AArch64, not on $(uname -m)." >&2 && exit 1 ;;
esac

# GCC 16 and CMake 4.4 are the user's own.
build_packages=(
  ccache clang-22 lld-22 ninja-build
  libmlir-22-dev llvm-22-dev llvm-22-tools mlir-22-tools libzstd-dev
  flatbuffers-compiler libflatbuffers-dev libonnx-dev libprotobuf-dev
  libpthreadpool-dev python3-dev python3-venv
  qemu-user "$cross_compiler" "$cross_libc"
)

step() { printf '\n== %s\n' "$*" >&2; }

# Installs those of the Debian packages given that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt. If the build fails, install its counterparts" \
      "of these Debian packages: $*" >&2
    return
  fi
  local package missing=() sudo=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  step "Installing ${missing[*]}"
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null || {
    echo "Installing failed. Where a distribution lacks LLVM 22, see" \
      "https://apt.llvm.org." >&2
    return 1
  }
}

# Installs a requirements file into the Python environment.
install_requirements() {
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$1"
}

# build [CMAKE_OPTION...] -- TARGET...
build() {
  local options=()
  while [[ $1 != -- ]]; do
    options+=("$1")
    shift
  done
  step "Building"
  cmake -S "$root" -B "$root/build" -G Ninja --log-level=WARNING "${options[@]}" >&2
  cmake --build "$root/build" --parallel "$(nproc)" --target "${@:2}" >&2
}

# configure_with_clang FOLDER [CMAKE_OPTION...]
#
# Clang might otherwise take the C++ library of an older GCC.
configure_with_clang() {
  local gcc
  gcc=$(dirname "$(g++ -print-libgcc-file-name)")
  cmake -S "$root" -B "$1" -G Ninja --log-level=WARNING \
    -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 \
    "-DCMAKE_CXX_FLAGS=--gcc-install-dir=$gcc" "${@:2}" >&2
}
