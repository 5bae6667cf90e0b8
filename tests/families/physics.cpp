#include "support/devices.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

/// The lattices of each dump in double precision, with the velocities in the order of cl/physics/lbm.cl.
const std::string lattices = R"(
import glob, re, numpy
c = [(0, 0, 0)]
for one in (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (1, -1, 0), (1, 0, 1), (1, 0, -1), (0, 1, 1), (0, 1, -1):
    c += [one, [-part for part in one]]
c = numpy.array(c)
def lattices():
    for folder in glob.glob('dump/*'):
        n, steps = (int(re.search(f'_{axis}=([0-9]+)', folder)[1]) for axis in ('n', 'steps'))
        yield n, steps, *(numpy.load(f'{folder}/{name}.npy').astype(float).reshape(19, n, n, n) for name in ('before', 'after'))
def momentum(f): return numpy.tensordot(c.T, f, 1)
)";

}  // namespace

TEST_CASE("the C lattice agrees with the method's equations in NumPy") {
  const Sandbox sandbox;
  sandbox.expect(0,
                 "clgauge run physics.lbm -d cpu:0 --suite smoke --set n=1,2,11 --set steps=1,6 --dump dump");
  sandbox.python(lattices + R"(
weights = numpy.array([1 / 3, 1 / 18, 1 / 36])[(c * c).sum(1)].reshape(19, 1, 1, 1)
assert len(list(lattices())) == 6
for n, steps, f, after in lattices():
    for _ in range(steps):
        f = numpy.array([numpy.roll(f[q], c[q], axis=(2, 1, 0)) for q in range(19)])
        u = momentum(f) / f.sum(0)
        cu = numpy.tensordot(c, u, 1)
        f += 1.25 * (weights * f.sum(0) * (1 + 3 * cu + 4.5 * cu**2 - 1.5 * (u * u).sum(0)) - f)
    assert abs(f - after).max() < 4e-7, abs(f - after).max())");
}

TEST_CASE("the lattice conserves mass and momentum and a Beltrami flow decays at its viscosity's rate") {
  const Sandbox sandbox;
  sandbox.expect(
      0,
      "clgauge run physics.lbm -d opencl -d cpu:0 --suite smoke --set n=24 --set steps=20,120 --dump dump");
  sandbox.python(lattices + R"(
amplitudes = {20: [], 120: []}
for n, steps, before, after in lattices():
    assert abs(after.sum() / before.sum() - 1) < 4e-8 * steps
    assert abs((momentum(after) - momentum(before)).mean((1, 2, 3))).max() < 1e-7
    z, y, x = numpy.indices((n, n, n)) * 2 * numpy.pi / n
    shape = numpy.array([numpy.sin(z) + numpy.cos(y), numpy.sin(x) + numpy.cos(z), numpy.sin(y) + numpy.cos(x)])
    amplitudes[steps].append((momentum(after) / after.sum(0) * shape).sum() / (shape * shape).sum())
assert len(amplitudes[20]) == len(amplitudes[120]) == 2
for early, late in zip(amplitudes[20], amplitudes[120]):
    viscosity = numpy.log(early / late) / (100 * (2 * numpy.pi / 24)**2)
    assert abs(viscosity / 0.1 - 1) < 0.01, viscosity)");
}

TEST_CASE("the C gravity agrees with NumPy's in double precision") {
  const Sandbox sandbox;
  sandbox.expect(0, "clgauge run physics.nbody -d cpu:0 --suite smoke --set n=1,2,33,1000 --dump dump");
  sandbox.python(R"(
import glob, numpy
folders = glob.glob('dump/*')
assert len(folders) == 4
for folder in folders:
    bodies, accelerations = (numpy.load(f'{folder}/{name}.npy').astype(float) for name in ('bodies', 'accelerations'))
    d = bodies[None, :, :3] - bodies[:, None, :3]
    want = (d * (bodies[:, 3] / ((d * d).sum(2) + 1 / 64)**1.5)[..., None]).sum(1)
    assert abs(want - accelerations).max() <= 6e-7 * abs(want).max())");
}

TEST_CASE("gravity is right with several blocks of targets and parts that end within a tile") {
  Workbench workbench(pocl_as_gpu(), {});
  for (const Case& bench_case : cases_of("physics.nbody", {"n=1024,2051", "GROUPS=1,2,32"})) {
    require_ok(workbench, bench_case);
  }
}

TEST_CASE("gravity is right on a CPU runtime when the last vector of targets is partly empty") {
  const Sandbox sandbox;
  sandbox.expect(0, "clgauge run physics.nbody -d opencl --suite smoke --set n=1,1025,4099 --set BODIES=1,2");
}

TEST_CASE("gravity that leaves out one of 8192 bodies is wrong") {
  const Sandbox sandbox;
  sandbox.edit_kernel("physics/nbody.cl", "first + item < end ?",
                      "first + item < end && first + item != 77 ?");
  sandbox.expect(3, "clgauge run physics.nbody -d opencl --suite smoke --set n=8192 --kernel-dir kernels");
}

TEST_CASE("only a kernel file that asks for it is built to flush denormal numbers") {
  for (const auto& [backend, option] :
       std::map<std::string, std::string>{{"opencl", "-cl-denorms-are-zero"}, {"cuda", "--ftz=true"}}) {
    CHECK(std::ranges::count(KernelFiles{}.source(backend, "physics/nbody.cl", "attract", {}).options,
                             option) == 1);
    CHECK(std::ranges::count(KernelFiles{}.source(backend, "irregular/spmv.cl", "finish_rows", {}).options,
                             option) == 0);
  }
}

}  // namespace clgauge::test
