#pragma once

#include <map>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "base/scalar.hpp"
#include "core/check.hpp"
#include "device/workbench.hpp"

namespace clgauge {

/// An array's extent: a count, or the sides from the slowest to the fastest.
struct Shape {
  Shape(size_t count) : sides{count} {}  // NOLINT(google-explicit-constructor): a count is the usual shape.
  Shape(size_t rows, size_t columns) : sides{rows, columns} {}
  Shape(size_t rows, size_t columns, size_t parts) : sides{rows, columns, parts} {}

  size_t count() const { return std::accumulate(sides.begin(), sides.end(), size_t{1}, std::multiplies{}); }
  std::vector<size_t> sides;
};

struct ArraySpec {
  /// Scratch holds what one kernel of a launch leaves for the next. It is poisoned, and never compared.
  enum class Role { input, output, scratch };

  std::string name;
  Role role;
  Scalar type;
  Shape shape;
  Place place = Place::device;
  std::string key;   ///< All that the contents of `make` depend on.
  Store::Make make;  ///< Of an input, or of an array that a launch both reads and writes.
  /// It has guard zones though it is no output, and an input is checked to keep its contents.
  bool is_guarded = false;
  /// In place of `make`, for contents that change from launch to launch: it makes one of the input sets.
  std::function<void(size_t set, std::span<std::byte>)> make_set;
  bool is_state = false;  ///< An input that each launch changes, and leaves for the next.

  bool is_constant() const { return role == Role::input && !is_state; }
  /// Whether its contents must be put back before each launch.
  bool is_restored() const { return role != Role::input && has_contents(); }
  bool has_contents() const { return make || make_set; }
  /// Rows, columns and RGBA8.
  bool is_picture() const {
    return type == scalar_of<uint8_t> && shape.sides.size() == 3 && shape.sides[2] == 4;
  }
  /// Of an array in `Place::image`.
  ImageShape image() const { return rgba_image(shape.count() / shape.sides[0] / 4, shape.sides[0], bytes()); }
  size_t bytes() const { return shape.count() * type.bytes; }
};

/// One named array of a case. It takes no memory until it is used, so declaring a case costs nothing.
class Array {
 public:
  /// `workbench` is null where the case is only described. `repeated` is an earlier input with the same
  /// contents, or null.
  Array(ArraySpec spec, const DeviceInfo& device, Workbench* workbench, const Array* repeated);

  const ArraySpec& spec() const { return spec_; }
  bool is_input() const { return spec_.role == ArraySpec::Role::input; }
  bool is_output() const { return spec_.role == ArraySpec::Role::output; }
  /// The size of the guard zone on each side; 0 if it has none.
  size_t guard_bytes() const { return guard_bytes_; }
  /// The size of one allocation, with its guard zones.
  size_t allocated_bytes() const;

  /// An input's data.
  std::span<const std::byte> contents() { return contents(set()); }
  std::span<const std::byte> contents(size_t set);
  /// The input set that the active copy holds, or is the output of.
  size_t set() const { return is_input() && spec_.make_set && !copies_.empty() ? active().set : set_; }
  /// Gives the active copy of an input that set, in place. Any other array gets it with its next `fill`.
  void load(size_t set);
  /// Makes that many equal copies in the array's place: inputs filled, the others poisoned.
  void place(size_t copies);
  /// Gives it one copy that holds no data, where launches are only traced.
  void stand_in(std::unique_ptr<Memory> memory) { copies_.push_back({std::move(memory)}); }
  size_t copies() const { return copies_.size(); }
  /// Moves on to the next copy.
  void rotate() { active_ = (active_ + 1) % copies_.size(); }
  /// Lets a further copy, which is made when it is first named, stand in for the active one; or none.
  void use_spare(std::optional<size_t> spare);

  /// The steps of a launch with `timing=total`, which allocates and transfers as a program would.
  void release() { copies_.clear(); }
  void allocate_afresh(bool guarded);
  void transfer();

  /// The active copy, as a kernel gets it.
  const Memory& memory() const;
  /// The active copy, if it is in host memory; else null.
  std::byte* host() const;

  /// Where the harness finds what a launch has written to the active copy.
  Region region() const;

  /// Fills the active copy and its guard zones. With `confirm`, it waits and makes sure that the device did
  /// so. An array that is restored then gets its contents back.
  void fill(uint32_t pattern, bool confirm);
  void poison() { fill(poison_pattern, true); }
  /// Hands the active copy of an output to `reader`, in pieces.
  void read(const Workbench::Reader& reader) const { workbench_->read(region(), reader); }
  void compare(OutputCheck& check) const;
  void compare_guards(OutputCheck& check) const;

  /// An output's values, where they are known before it is timed.
  struct Expected {
    std::shared_ptr<const os::Pages> values;
    Tolerance tolerance;
  };
  /// By input set. With these, each launch that writes something new is judged at once, so that none needs to
  /// be kept.
  std::vector<Expected> expected_by_set;
  /// Null if they are not known.
  const Expected* expected() const { return expected_by_set.empty() ? nullptr : &expected_by_set.at(set()); }

 private:
  struct Copy {
    std::shared_ptr<Memory> whole;
    std::unique_ptr<Memory> inner;  ///< Between the guard zones, on a device.
    size_t guard_bytes = 0;
    size_t set = 0;
  };

  const Copy& active() const { return spare_ ? spares_[*spare_] : copies_.at(active_); }
  size_t padded_bytes() const { return (spec_.bytes() + 3) / 4 * 4; }
  Copy with_guards(std::shared_ptr<Memory> whole) const;
  void confirm_fill(uint32_t pattern) const;
  void restore();

  ArraySpec spec_;
  size_t guard_bytes_;
  Workbench* workbench_;
  const Array* repeated_;
  std::map<size_t, std::shared_ptr<const os::Pages>> contents_;  ///< By set.
  size_t set_ = 0;
  std::vector<Copy> copies_;
  size_t active_ = 0;
  std::vector<Copy> spares_;
  std::optional<size_t> spare_;
  std::unique_ptr<Memory> on_host_;   ///< Where `transfer` brings an output, or takes an input from.
  std::unique_ptr<Memory> original_;  ///< What `restore` copies from.
};

/// A benchmark's typed handle to one of its arrays.
template <class T>
class Buffer {
 public:
  explicit Buffer(Array& array) : array_(&array) {}

  /// An input's data, for the reference.
  const T* host() const {
    const std::byte* placed = array_->host();
    return reinterpret_cast<const T*>(placed != nullptr ? placed : array_->contents().data());
  }
  /// An output that lies in host memory, for a launch to write.
  T* writable() const { return reinterpret_cast<T*>(array_->host()); }
  size_t size() const { return array_->spec().shape.count(); }
  Array& array() const { return *array_; }

 private:
  Array* array_;
};

}  // namespace clgauge
