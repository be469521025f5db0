#!/usr/bin/env bash
# Installs what is missing on Debian 12 and builds dspc into build/bin.
set -euo pipefail

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")" && pwd)
build=$root/build

packages=(
  llvm-22-dev llvm-22-tools libmlir-22-dev mlir-22-tools libpolly-22-dev
  clang-22 libclang-22-dev libclang-cpp22-dev libclang-rt-22-dev lld-22
  libomp-22-dev ninja-build cmake make gcc g++ python3
  # Random programs for the tests.
  csmith libcsmith-dev
  # LLVM's CMake package refers to this.
  zlib1g-dev
  # The libc and libgcc of programs for a machine.
  picolibc-riscv64-unknown-elf gcc-riscv64-unknown-elf
  # The solver and the pictures of dspc-wcet.
  coinor-libclp-dev pkgconf graphviz
  # CPack finds the .deb's dependencies with these.
  dpkg-dev file
  # The Python package, its notebooks and their tests.
  python3-dev python3-venv libffi-dev python3-numpy python3-pygments python3-tqdm
  python3-matplotlib python3-ipykernel python3-nbclient python3-pytest
  # For the tests and the benchmark runner.
  libstb-dev python3-psutil time ccache distcc jq qemu-system-misc
  # For the tests on other hosts.
  qemu-user libc6-dev-{arm64,armhf,riscv64}-cross libgcc-12-dev-{arm64,armhf,riscv64}-cross
)

usage() {
  cat <<END
usage: build.sh                  build into build/bin
       build.sh demo             build, then time an example against clang and Polly
       build.sh test [ARG...]    build, then run the tests; lit gets the arguments,
                                 for example -v or --filter=programs/traps
END
}

die() {
  echo "build.sh: $*" >&2
  exit 1
}

install_missing() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian; assuming that the equivalents of these exist: $*"
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "Installing: ${missing[*]}"
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "installing packages needs root or sudo"
    apt=(sudo "${apt[@]}")
  fi
  local install=("${apt[@]}" install -y --no-install-recommends "${missing[@]}")
  # A failed download shows that the package lists are absent or stale.
  if ! "${install[@]}" --download-only >/dev/null 2>&1; then
    echo "Updating the package lists"
    "${apt[@]}" update || echo "Some lists failed to update; trying with the rest"
  fi
  "${install[@]}" >/dev/null ||
    die "apt-get failed; LLVM 22 needs bookworm-security among apt's sources"
}

# Gives build/python-venv Debian's Python packages, nanobind, which Debian lacks,
# and dspc's package in the build tree.
set_up_python() {
  local venv=$build/python-venv nanobind=nanobind==2.15.0
  if [[ $(cat "$venv/installed" 2>/dev/null) != "$nanobind" ]]; then
    echo "Installing into build/python-venv: $nanobind"
    /usr/bin/python3 -m venv --system-site-packages "$venv"
    if ! "$venv/bin/pip" install --quiet --disable-pip-version-check "$nanobind"; then
      echo "build.sh: pip cannot install $nanobind, so the Python package is left out" >&2
      return
    fi
    local site
    site=$("$venv/bin/python" -c 'import site; print(site.getsitepackages()[0])')
    echo "$build/python" >"$site/dspc.pth"
    echo "$nanobind" >"$venv/installed"
  fi
  grep -q '^Python_EXECUTABLE:' "$build/CMakeCache.txt" ||
    cmake "$build" -DDSPC_PYTHON=ON -DPython_EXECUTABLE="$venv/bin/python" >/dev/null
}

build_project() {
  install_missing "${packages[@]}"
  # The time goes into LLVM's prebuilt libraries, so -O1 costs little and builds
  # faster. NDEBUG has to match those libraries, which have no assertions.
  [[ -f $build/build.ninja ]] ||
    cmake -S "$root" -B "$build" -G Ninja \
      -DCMAKE_BUILD_TYPE=Release \
      -DCMAKE_C_COMPILER=clang-22 \
      -DCMAKE_CXX_COMPILER=clang++-22 \
      -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O1 -DNDEBUG" \
      -DCMAKE_{EXE,SHARED,MODULE}_LINKER_FLAGS=-fuse-ld=lld
  set_up_python
  # Ninja's default of two more jobs than cores only adds memory pressure.
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}

run_demo() {
  local example=examples/mix-and-filter.c
  local flags=(-O3 -march=native -ffp-contract=off)
  cd "$root"
  echo
  python3 test/bench/run.py --compilers=dspc,clang,polly,polly-stripmine \
    --flags="${flags[*]}" "$example"
  printf '\n$ dspc %s -Rpass=dspc -c %s\n' "${flags[*]}" "$example"
  "$build/bin/dspc" "${flags[@]}" -Rpass=dspc -c "$example" -o "$build/demo.o" 2>&1
}

run_tests() {
  [[ -f $build/python-venv/installed ]] || die "the tests need the Python package"
  local results=$build/test/results.json status=0
  rm -f "$results"
  lit-22 --succinct --verbose --output="$results" \
    "$build/test" "$@" || status=$?
  # Without results lit has either printed its help or rejected an argument.
  if [[ -f $results ]]; then
    python3 "$root/test/utils/summarize.py" "$results"
  elif ((status != 0)); then
    echo "0 passed, 1 failed"
  fi
  return "$status"
}

main() {
  case "$#:${1-}" in
  0:) build_project ;;
  1:demo)
    build_project
    run_demo
    ;;
  *:test)
    build_project
    run_tests "${@:2}"
    ;;
  1:-h | 1:--help) usage ;;
  *)
    usage >&2
    exit 2
    ;;
  esac
}

# The lint script sources this file for its functions.
if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
  main "$@"
fi
