// A stand-in for libnvidia-ml.so.1, for the devices of the fault layer's FAULT_NVML. Its cards are healthy
// unless a variable says otherwise: NVML_3_CLOCK=345 holds the clock of card 3, and NVML_CLOCK that of all.

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

using Card = const unsigned*;
using Wide = unsigned long long;
constexpr int not_supported = 3;
constexpr int timed_out = 10;
constexpr int is_lost = 15;

Card watched = nullptr;

unsigned setting(Card card, const std::string& name, unsigned otherwise) {
  const char* text = std::getenv(("NVML_" + std::to_string(*card) + "_" + name).c_str());
  if (text == nullptr) text = std::getenv(("NVML_" + name).c_str());
  return text != nullptr ? static_cast<unsigned>(std::stoul(text, nullptr, 0)) : otherwise;
}

template <class T>
int give(Card card, T* to, const std::string& name, unsigned otherwise) {
  *to = setting(card, name, otherwise);
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVML's.
extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetHandleByUUID(const char* uuid, Card* card) {
  static constexpr std::array<unsigned, 8> cards{0, 1, 2, 3, 4, 5, 6, 7};
  *card = &cards.at(std::stoul(std::string(uuid).substr(4, 2), nullptr, 16) - 1);
  return 0;
}

int nvmlDeviceGetSerial(Card card, char* text, unsigned room) {
  std::snprintf(text, room, "165492400%u", *card);
  return 0;
}

int nvmlDeviceGetVbiosVersion(Card, char* text, unsigned room) {
  std::snprintf(text, room, "96.00.74.00.01");
  return 0;
}

int nvmlDeviceGetClockInfo(Card card, int, unsigned* to) { return give(card, to, "CLOCK", 1980); }
int nvmlDeviceGetMaxClockInfo(Card card, int clock, unsigned* to) {
  return clock == 1 ? give(card, to, "MAX_CLOCK", 1980) : not_supported;
}
int nvmlDeviceGetPowerUsage(Card card, unsigned* to) { return give(card, to, "POWER", 680'000); }
int nvmlDeviceGetEnforcedPowerLimit(Card card, unsigned* to) { return give(card, to, "LIMIT", 700'000); }
int nvmlDeviceGetPowerManagementLimit(Card card, unsigned* to) { return give(card, to, "LIMIT", 700'000); }
int nvmlDeviceGetPowerManagementDefaultLimit(Card card, unsigned* to) {
  return give(card, to, "DEFAULT_LIMIT", 700'000);
}
int nvmlDeviceGetCurrPcieLinkGeneration(Card card, unsigned* to) { return give(card, to, "GEN", 5); }
int nvmlDeviceGetMaxPcieLinkGeneration(Card card, unsigned* to) { return give(card, to, "MAX_GEN", 5); }
int nvmlDeviceGetCurrPcieLinkWidth(Card card, unsigned* to) { return give(card, to, "LANES", 16); }
int nvmlDeviceGetMaxPcieLinkWidth(Card card, unsigned* to) { return give(card, to, "MAX_LANES", 16); }
int nvmlDeviceGetCurrentClocksThrottleReasons(Card card, Wide* to) { return give(card, to, "REASONS", 0); }
int nvmlDeviceGetTemperatureThreshold(Card card, int, unsigned* to) { return give(card, to, "MAX_HEAT", 95); }
int nvmlDeviceGetRetiredPagesPendingStatus(Card card, unsigned* to) { return give(card, to, "PENDING", 0); }
int nvmlDeviceGetMemoryInfo(Card card, Wide*) {
  return setting(card, "LOST", 0) != 0 ? is_lost : not_supported;
}

/// It has counted many before, and counts REPLAYS more at each call.
int nvmlDeviceGetPcieReplayCounter(Card card, unsigned* to) {
  static unsigned count = 5000;
  *to = count += setting(card, "REPLAYS", 0);
  return 0;
}

int nvmlDeviceGetFieldValues(Card card, int, unsigned* field) {
  field[7] = field[0] == 82 ? 0 : not_supported;
  return give(card, &field[8], "MEMORY_HEAT", 70);
}

/// A card with PAGES retires pages instead.
int nvmlDeviceGetRemappedRows(Card card, unsigned* corrected, unsigned* uncorrected, unsigned* pending,
                              unsigned* failed) {
  if (setting(card, "PAGES", 0) > 0) return not_supported;
  *corrected = 0;
  return give(card, uncorrected, "ROWS", 0) + give(card, pending, "PENDING", 0) +
         give(card, failed, "REMAP_FAILED", 0);
}

int nvmlDeviceGetRetiredPages(Card card, int cause, unsigned* count, Wide*) {
  return give(card, count, cause == 0 ? "PAGES" : "DOUBLE_BIT_PAGES", 0);
}

int nvmlEventSetCreate(void** set) {
  *set = static_cast<void*>(&watched);
  return 0;
}

int nvmlDeviceRegisterEvents(Card card, Wide types, void*) {
  watched = card;
  return types == 0x8 ? 0 : not_supported;
}

/// XID arrives once, in the second period.
int nvmlEventSetWait_v2(void*, Wide* event, unsigned) {
  static int calls = 0;
  return ++calls == 3 && setting(watched, "XID", 0) != 0 ? give(watched, &event[2], "XID", 0) : timed_out;
}
}
// NOLINTEND(readability-identifier-naming)
