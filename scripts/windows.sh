# shellcheck shell=bash
# Cross-building for Windows with MinGW-w64. Source it after setup.sh; it runs nothing by itself.

windows_build=${root:?}/build-windows
windows_libraries=$windows_build/libraries

# An apt-get for the distribution's source packages, which leaves the system's lists alone.
source_apt_get() {
  local state=$windows_build/sources
  apt-get -o Dir::State="$state" -o Dir::Cache="$state" -o Dir::Etc::SourceList="$state/sources.list" \
    -o Dir::Etc::SourceParts=/dev/null -o APT::Sandbox::User=root "$@"
}

# cross_build_package SOURCE_PACKAGE [CMAKE_OPTION]...
cross_build_package() {
  local name=$1 folder=$windows_build/sources/$1 unpacked
  shift
  say "Building $name for Windows"
  mkdir "$folder"
  (cd "$folder" && source_apt_get source -qq --only-source "$name" >/dev/null)
  unpacked=$(echo "$folder"/*/)
  cmake -S "$unpacked" -B "$folder/build" -G Ninja --toolchain "$root/cmake/mingw-w64.cmake" -Wno-deprecated -Wno-dev \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$windows_libraries.partial" "$@" >/dev/null
  cmake --build "$folder/build" --parallel "$(nproc)" --target install >/dev/null
  cp "$unpacked/debian/copyright" "$windows_libraries.partial/notices/$name.txt"
}

# Debian has few libraries for MinGW. Those that are only headers are copied, and the others built from its sources.
make_windows_libraries() {
  if [[ -f $windows_libraries/notices/muparser.txt ]]; then return; fi
  local folder=$windows_libraries.partial sources=$windows_build/sources package
  rm -rf "$folder" "$sources" "$windows_libraries"
  mkdir -p "$folder"/{include,notices,share/cmake} "$sources/lists/partial"

  ln -s /usr/include/{CL,CLI,boost,nlohmann,vkFFT.h} "$folder/include"
  cp -r /usr/share/cmake/{CLI11,nlohmann_json} "$folder/share/cmake"
  for package in libcli11-dev nlohmann-json3-dev libvkfft-dev opencl-clhpp-headers libz-mingw-w64-dev mingw-w64-common \
    gcc-mingw-w64-base; do
    cp "/usr/share/doc/$package/copyright" "$folder/notices/$package.txt"
  done

  update_package_lists
  # shellcheck disable=SC2016 # The fields are apt-get's.
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' \
    "Label: $(sed -n 's/^Vendor: //p' /etc/dpkg/origins/default)" | sort -u >"$sources/sources.list"
  source_apt_get update -qq --error-on=any >&2
  cross_build_package fmtlib -DFMT_DOC=OFF -DFMT_TEST=OFF
  cross_build_package muparser -DBUILD_SHARED_LIBS=OFF -DENABLE_SAMPLES=OFF -DENABLE_OPENMP=OFF
  cross_build_package pugixml
  cross_build_package utf8proc
  cross_build_package libpng1.6 -DPNG_SHARED=OFF -DPNG_EXECUTABLES=OFF -DPNG_TESTS=OFF
  cross_build_package libjpeg-turbo -DENABLE_SHARED=OFF -DWITH_SIMD=OFF -DWITH_TURBOJPEG=OFF
  rm -r "$sources"
  mv "$folder" "$windows_libraries"
}

# Builds build-windows/clgauge-VERSION-win64.zip. Arguments go to CMake.
build_for_windows() {
  local report
  install_build_packages
  install_packages g++-mingw-w64-x86-64-posix libz-mingw-w64-dev dpkg-dev
  make_windows_libraries
  if ! report=$(cmake -S "$root" --preset windows "$@" 2>&1); then
    say "$report"
    return 1
  fi
  cmake --build "$windows_build" --parallel "$(nproc)"
  rm -f "$windows_build"/clgauge-*.zip
  cpack --config "$windows_build/CPackConfig.cmake" -B "$windows_build"
}

# Runs clang-tidy on the files that only Windows builds, which scripts/lint cannot parse. Call it after the build.
lint_for_windows() {
  local llvm headers options
  llvm=$(clang_tidy_release)
  install_packages "clang-tidy-$llvm"
  headers=$(x86_64-w64-mingw32-g++-posix -print-file-name=include)/c++
  # MinGW's intrin.h includes two headers that clang no longer takes.
  options=(-nostdinc++ "-isystem$headers" "-isystem$headers/x86_64-w64-mingw32" -D__CPUID_H -D_MM3DNOW_H_INCLUDED)
  cmake -S "$root" --preset windows -B "$windows_build/lint" -DCLGAUGE_UNITY=OFF >/dev/null
  grep -oP '"file": "\K.*(/windows/.*|/dispatch)\.cpp' "$windows_build/lint/compile_commands.json" |
    xargs -d '\n' -P "$(nproc)" -n 1 "clang-tidy-$llvm" --quiet -p "$windows_build/lint" \
    "${options[@]/#/--extra-arg=}" 2> >(grep -v 'warnings\? generated' >&2)
}
