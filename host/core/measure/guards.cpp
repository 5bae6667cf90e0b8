#include "core/measure/guards.hpp"

#include <fmt/format.h>

namespace clgauge {
namespace {

void require_intact(Array& array) {
  const ArraySpec& spec = array.spec();
  OutputCheck guards(spec.name, spec.type, exact, {});
  array.compare_guards(guards);
  if (!guards.passed()) {
    throw Trespass(fmt::format("the kernel wrote outside '{}', which has {} elements: {}", spec.name,
                               spec.shape.count(), guards.example()),
                   guards.differences(), false);
  }
  if (!spec.is_constant()) return;

  OutputCheck contents(spec.name, spec.type, {.equal_specials = true}, array.contents());
  array.read([&](auto piece) { contents.add(piece); });
  if (contents.passed()) return;
  throw Trespass(fmt::format("the kernel changed its input '{}': {}", spec.name, contents.example()),
                 contents.differences(), true);
}

}  // namespace

void require_intact(Workspace& workspace) {
  for (Array& array : workspace.arrays) {
    for (size_t copy = 0; array.spec().is_guarded && copy < array.copies(); ++copy) {
      require_intact(array);
      array.rotate();
    }
  }
}

}  // namespace clgauge
