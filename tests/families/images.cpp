// The dumps come from cpu:0, so what Python looks at is the C reference.

#include "support/devices.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

/// Colours and alpha of every kind, with hard edges, at an odd size.
void write_busy_picture(const Sandbox& sandbox, int width, int height) {
  sandbox.python("families/images.py", "write_busy_picture", {std::to_string(width), std::to_string(height)});
}

}  // namespace

TEST_CASE("the references agree with OpenCV's convolution and resizing and with NumPy's histogram") {
  const Sandbox sandbox;
  write_busy_picture(sandbox, 601, 139);
  sandbox.expect(
      0,
      "clgauge run image.convolve image.resize image.histogram --suite smoke -d cpu:0 --input busy.png "
      "--set scale=2,0.5,1.37,0.11 --dump dump -o r.json");
  sandbox.python("families/images.py", "check_convolve_resize_and_histogram");
}

TEST_CASE("denoising follows its formula and raises the PSNR of a noisy picture") {
  const Sandbox sandbox;
  sandbox.python("families/images.py", "write_noisy_picture", {"noisy.png"});
  sandbox.expect(0,
                 "clgauge run image.denoise --suite smoke -d cpu:0 --input noisy.png --dump dump -o r.json");
  sandbox.python("families/images.py", "check_denoise");
}

TEST_CASE("the DCT agrees with SciPy's and the transpose and the sum with NumPy's") {
  const Sandbox sandbox;
  sandbox.expect(
      0, "clgauge run math.dct8x8 math.transpose math.reduce --suite smoke -d cpu:0 --dump dump -o r.json");
  sandbox.python("families/images.py", "check_dct_transpose_and_sum");
}

TEST_CASE("the image and plane kernels are right over many work-groups with a GPU's parameters") {
  Workbench workbench(pocl_as_gpu(), {});
  for (const Case& bench_case : cases_of("image", {"width=307", "height=101"}))
    require_ok(workbench, bench_case);
  for (const char* benchmark : {"math.transpose", "math.dct8x8"}) {
    for (const Case& bench_case : cases_of(benchmark, {"n=256,263"})) require_ok(workbench, bench_case);
  }
  for (const Case& bench_case : cases_of("math.reduce", {"n=3,32770,131072,1000003"}))
    require_ok(workbench, bench_case);
}

TEST_CASE("a GPU sums a short array in one launch and spreads a longer one over its compute units") {
  const DeviceInfo device = gpu("opencl", 32, 1024, 48, true);
  const auto groups_for = [&](size_t n) {
    const Case bench_case = cases_of("math.reduce", {"type=fp32", "n=" + std::to_string(n)}).at(0);
    const auto arrays = describe(built_in(), {.bench_case = bench_case}, device).arrays;
    return std::ranges::find(arrays, "group_sums", &ArraySpec::name)->shape.count();
  };
  CHECK(groups_for(100000) == 1);
  CHECK(groups_for(device.compute_units * 16384) == device.compute_units);
}

TEST_CASE("resizing is right where rows are shared or passed over and however many are loaded together") {
  Workbench workbench(pocl_as_gpu(), {});
  for (const Case& bench_case : cases_of("image.resize", {"width=150", "height=211", "ROWS=7", "UNROLL=1,3,4",
                                                          "scale=0.1,0.24,0.26,0.37,0.93,4"})) {
    require_ok(workbench, bench_case);
  }
}

TEST_CASE("a histogram's bin carries into its upper half") {
  const Sandbox sandbox;
  // Of 2^19 pixels in one bin, the groups' lower halves add up to a multiple of 65536.
  const std::string run =
      "clgauge run image.histogram --suite smoke -d opencl --variant portable --set content=flat "
      "--set width=1024 --set height=512";
  sandbox.expect(0, run + " -o right.json");
  sandbox.edit_kernel("shared/sum_of_groups.h", " + carry", "");
  sandbox.expect(3, run + " --kernel-dir kernels -o wrong.json");
}

TEST_CASE("a picture of stripes whose averages are all ties is right") {
  const Sandbox sandbox;
  sandbox.python("families/images.py", "write_stripes", {"ties.png"});
  sandbox.expect(
      0, "clgauge run image.resize --suite smoke -d opencl --input ties.png --set scale=0.5 -o r.json");
}

TEST_CASE("a kernel that truncates where it should round is wrong") {
  const Sandbox sandbox;
  sandbox.edit_kernel("image/pixels.h", "convert_uchar4_sat_rte", "convert_uchar4_sat_rtz");
  sandbox.expect(
      3,
      "clgauge run image.resize --suite smoke -d opencl --variant portable --kernel-dir kernels -o r.json");
  CHECK_CONTAINS(sandbox.results().results.at(0).message, "rounded the wrong way");
}

TEST_CASE(
    "every kind of PNG and JPEG decodes as Pillow decodes it and the dump is a PNG of the same pixels") {
  const Sandbox sandbox;
  sandbox.python("families/images.py", "check_decoding");
}

TEST_CASE("a picture that is cut short or of another kind or too large is refused with the cause") {
  const Sandbox sandbox;
  write_busy_picture(sandbox, 90, 70);
  sandbox.python("families/images.py", "write_bad_pictures");
  const std::map<std::string, std::string> causes{{"half.png", "truncated"},
                                                  {"no-end.png", "truncated"},
                                                  {"half.jpg", "truncated"},
                                                  {"half-p.jpg", "truncated"},
                                                  {"hole.jpg", "premature end"},
                                                  {"flipped.png", "damaged"},
                                                  {"empty.png", "it is empty"},
                                                  {"a.gif", "neither PNG nor JPEG"},
                                                  {"huge.png", "60000 x 60000 pixels; the limit"},
                                                  {"huge.jpg", "60000 x 60000 pixels; the limit"},
                                                  {"absent.png", "No such file"},
                                                  {".", "not a regular file"},
                                                  {"<(cat busy.png)", "not a regular file"},
                                                  {"busy.png --set width=5", "--input makes width 90"}};
  for (const auto& [arguments, cause] : causes) {
    CHECK_CONTAINS(sandbox.expect(2, "clgauge run image -o r.json --input " + arguments).err, cause);
  }
  CHECK_CONTAINS(sandbox.expect(2, "clgauge run math --input busy.png -o r.json").err,
                 "none of them is selected");
  CHECK_FALSE(fs::exists(sandbox.path("r.json")));
}

TEST_CASE("different pictures are never compared and a baseline finds its own picture again") {
  const Sandbox sandbox;
  write_busy_picture(sandbox, 20, 10);
  const std::string run = "clgauge run image.histogram --suite smoke -d cpu:0 ";
  sandbox.expect(0, run + "--input busy.png -o old.json");
  sandbox.validate("old.json");
  sandbox.expect(0, sandbox.results("old.json").results.at(0).rerun + " -o again.json");
  CHECK(sandbox.results("again.json").results.at(0).bench_case ==
        sandbox.results("old.json").results.at(0).bench_case);
  sandbox.slow_down("old.json");
  sandbox.expect(0, "mkdir elsewhere; cd elsewhere; clgauge run --baseline ../old.json");

  sandbox.python("families/images.py", "rotate", {"busy.png"});
  CHECK_CONTAINS(sandbox.expect(2, "clgauge run --baseline old.json").err, "is not the input");
  sandbox.expect(0, run + "--input busy.png -o new.json");
  sandbox.expect(4, "clgauge compare old.json new.json");
}

}  // namespace clgauge::test
