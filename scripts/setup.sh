# shellcheck shell=bash
# What the other scripts share: installing packages and building. Source it; it runs nothing by itself.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

say() { printf '%s\n' "$*" >&2; }

as_root() {
  if [[ $EUID -eq 0 ]]; then "$@"; else sudo "$@"; fi
}

update_package_lists() {
  if [[ -z ${lists_updated-} ]]; then as_root apt-get update -qq >&2; fi
  lists_updated=yes
}

# Installs those of the named packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "This system has no apt-get. Make sure that it has the equivalents of: $*"
    return
  fi
  local package missing=()
  for package in "$@"; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
  done
  if [[ ${#missing[@]} -eq 0 ]]; then return; fi
  say "Installing ${missing[*]}"
  update_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# unpack FOLDER APT_GET PACKAGE...
# Unpacks packages, and what that apt-get would install with them, into a folder. Installing them would add a GPU
# driver to the system.
unpack() {
  local folder=$1 apt_get=$2 packages archive
  shift 2
  say "Unpacking $* into $folder"
  mapfile -t packages < <("$apt_get" install --simulate --no-install-recommends "$@" | awk '$1 == "Inst" { print $2 }')
  rm -rf "$folder.partial"
  mkdir -p "$folder.partial"
  (cd "$folder.partial" && "$apt_get" download -qq -o APT::Sandbox::User=root "$@" "${packages[@]}")
  for archive in "$folder.partial"/*.deb; do
    dpkg-deb --extract "$archive" "$folder.partial"
    rm "$archive"
  done
  mv "$folder.partial" "$folder"
}

# Unpacks one of this system's packages under build/tools.
unpack_package() {
  if [[ -d $build/tools/$1 ]] || ! command -v apt-get >/dev/null; then return; fi
  update_package_lists
  unpack "$build/tools/$1" apt-get "$1"
}

# Only piglit's OpenCL tests and their runner, without the graphics stack that its package depends on.
unpack_piglit() {
  local folder=$build/tools/piglit
  if [[ -d $folder ]] || ! command -v apt-get >/dev/null; then return; fi
  say "Unpacking piglit into $folder"
  update_package_lists
  rm -rf "$folder.partial"
  mkdir -p "$folder.partial"
  (
    cd "$folder.partial" || exit
    apt-get download -qq -o APT::Sandbox::User=root piglit
    dpkg-deb --fsys-tarfile piglit_*.deb | tar --extract --strip-components 5 --wildcards \
      '*/piglit/*tests/cl' '*/piglit/bin/cl-program-tester' '*/piglit/lib/libpiglitutil*'
    rm piglit_*.deb
  )
  mv "$folder.partial" "$folder"
}

# An apt-get for Debian 13 and its backports. Its state is its own, and says that nothing is installed.
trixie_apt_get() {
  local state=$build/tools/trixie-apt
  apt-get -o Dir::State="$state" -o Dir::State::status=/dev/null -o Dir::Cache="$state" \
    -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=/dev/null \
    -o APT::Default-Release=trixie-backports -o APT::Sandbox::User=root "$@"
}

# Unpacks packages of Debian 13 into build/tools/trixie, with all that they need, down to the C library.
unpack_from_trixie() {
  local folder=$build/tools/trixie state=$build/tools/trixie-apt
  if [[ -d $folder ]] || ! command -v apt-get >/dev/null; then return; fi
  install_packages debian-archive-keyring
  mkdir -p "$state/lists/partial"
  printf 'deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian %s main\n' \
    trixie trixie-backports >"$state/sources.list"
  trixie_apt_get update -qq --error-on=any >&2
  unpack "$folder" trixie_apt_get "$@"
  rm -r "$state"
}

install_build_packages() {
  install_packages g++ cmake ninja-build ocl-icd-opencl-dev opencl-clhpp-headers libcli11-dev nlohmann-json3-dev \
    libfmt-dev libboost-math-dev libmuparser-dev libpugixml-dev libutf8proc-dev libpng-dev libjpeg-dev libjs-chart.js libclblast-dev libclfft-dev libvkfft-dev \
    libfftw3-dev libfftw3-mpi-dev libopenmpi-dev openmpi-bin libssl-dev
}

install_test_packages() {
  install_packages doctest-dev pocl-opencl-icd oclgrind libopenblas-dev locales python3-numpy python3-jsonschema \
    python3-scipy python3-pyopencl python3-opencv python3-pil python3-selenium python3-pexpect librandom123-dev xz-utils zsh fish

  # Ubuntu has Chromium only as a snap. The test of the HTML report is left out where there is no chromedriver.
  if grep -qx ID=debian /etc/os-release; then install_packages chromium chromium-driver fonts-dejavu-core; fi

  # AMD's device libraries fit one release of clang. It is in their name, except on Debian 12.
  local libraries llvm
  libraries=$(apt-cache pkgnames rocm-device-libs 2>/dev/null | sort | tail -n 1) || true
  if [[ -z $libraries ]] && command -v apt-get >/dev/null; then
    update_package_lists
    libraries=$(apt-cache pkgnames rocm-device-libs | sort | tail -n 1)
  fi
  llvm=${libraries//[!0-9]/}
  install_packages "${libraries:-rocm-device-libs}" "clang-${llvm:=15}" "lld-$llvm"
  cmake_options+=("-DCLGAUGE_AMD_CLANG=clang-$llvm")

  if [[ $(uname -m) == x86_64 ]]; then unpack_package intel-opencl-icd; fi
  unpack_piglit
}

install_slow_test_packages() {
  install_packages dpkg-dev clpeak
  unpack_package prometheus # For promtool. Installing it would start a server.
  if [[ ! -d $build/tools/llama.cpp ]] && command -v micromamba >/dev/null; then
    say "Unpacking llama.cpp into $build/tools/llama.cpp"
    micromamba create -y -q -p "$build/tools/llama.cpp" --override-channels -c conda-forge 'llama.cpp=*=cpu*' gguf >&2
  fi
  if [[ $(uname -m) == x86_64 ]]; then
    install_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
    install_packages libclang-common-19-dev # That Mesa looks for clang's OpenCL headers at a fixed path.
    unpack_from_trixie mesa-opencl-icd mesa-drm-shim mesa-vulkan-drivers clang-19 rocm-device-libs-17
  fi

  # Every release of rusticl looks for its built-in functions at a fixed path, so that one package is installed.
  if [[ -d $build/tools/mesa-opencl-icd ]] || ! command -v apt-get >/dev/null; then return; fi
  update_package_lists
  install_packages "$(apt-cache depends mesa-opencl-icd | grep -oE 'libclc-[0-9]+' | sed -n 1p)"
  unpack_package mesa-opencl-icd
}

# clang-tidy 22 passes over system headers, and so takes a third of the time. Ubuntu 24.04 lacks it.
clang_tidy_release() {
  if grep -qx ID=ubuntu /etc/os-release; then echo 19; else echo 22; fi
}

# CMake's report is shown the first time, and when it fails.
cmake_options=()
configure() {
  local report first_time=yes
  [[ -f $build/build.ninja ]] && first_time=
  # The CUDA Toolkit's installer does not put nvcc on the PATH.
  if ! report=$(PATH=$PATH:/usr/local/cuda/bin cmake -S "$root" --preset default "${cmake_options[@]}" 2>&1); then
    say "$report"
    return 1
  fi
  if [[ -n $first_time ]]; then sed -n '/features have been enabled/,/Configuring done/{/Configuring done/!p}' <<<"$report" >&2; fi
}

# A CUDA Toolkit may lack NPP's headers, and NPP's variants would then be neither compiled nor linted. Call it after
# `configure`.
add_npp_headers() {
  local cache=$build/CMakeCache.txt folder=$build/tools/npp nvcc release
  nvcc=$(sed -n 's/^CUDAToolkit_NVCC_EXECUTABLE:FILEPATH=//p' "$cache")
  if [[ ! -x $nvcc ]] || ! grep -q NPP_INCLUDE_DIR-NOTFOUND "$cache"; then return; fi
  if ! command -v micromamba >/dev/null; then
    say "The CUDA Toolkit lacks NPP's headers, so its variants are left out. With micromamba they would be fetched."
    return
  fi
  say "Unpacking NPP's headers into $folder"
  release=$("$nvcc" --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p')
  micromamba create -y -q -p "$folder" --no-deps --override-channels -c conda-forge libnpp-dev "cuda-version=$release" >&2
  cmake_options+=("-DNPP_INCLUDE_DIR=$(dirname "$folder"/targets/*/include/npp.h)")
  configure
}

# Builds the programs, and no tests.
build_programs() {
  install_build_packages
  configure
  cmake --build "$build" --parallel "$(nproc)" --target programs >&2
}
