// What the page's scripts get as JSON.

#include "base/json.hpp"
#include "report/document/html_blocks.hpp"

namespace clgauge {
namespace {

void write_point(Quantities& quantities, const JsonOut& out, const Chart::Point& point) {
  out.required("x", point.x);
  out.required("y", point.y);
  if (point.low < point.high) out.required("interval", std::vector{point.low, point.high});
  if (!point.label.empty()) out.required("label", point.label);
  out.required("quantity", quantities.number_of(point.quantity));
}

void write_series(Quantities& quantities, const JsonOut& out, const Chart::Series& series) {
  out.required("name", series.name);
  out.required("colour", series.colour);
  out.required("pattern", series.pattern);
  out.required("joined", series.joined);
  out.required("device", series.device);
  out.list("failures", series.failures, [](const JsonOut& item, const Chart::Failure& failure) {
    item.required("x", failure.x);
    item.required("label", failure.label);
  });
  out.list("points", series.points, std::bind_front(write_point, std::ref(quantities)));
}

}  // namespace

size_t Quantities::number_of(const Quantity& quantity) {
  const auto [entry, is_new] =
      numbers_.try_emplace({quantity.key, quantity.unit, quantity.higher_is_better}, in_order_.size());
  if (is_new) in_order_.push_back(quantity);
  return entry->second;
}

std::string Quantities::json() const {
  return JsonOut::text(JsonOut::Layout::one_line, [&](const JsonOut& root) {
    root.make_array();
    for (const Quantity& quantity : in_order_) {
      const JsonOut out = root.item();
      out.required("unit", quantity.unit);
      out.required("higherIsBetter", quantity.higher_is_better);
      out.required("compared", !quantity.key.empty());
    }
  });
}

std::string chart_json(const Chart& chart, Quantities& quantities) {
  return JsonOut::text(JsonOut::Layout::one_line, [&](const JsonOut& out) {
    const ScaledUnit unit = chart.drawn_unit();
    out.required("measuredLabel", chart.value_label);
    out.required("valueLabel", unit.name);
    out.required("unitSize", unit.size);
    out.required("others", chart.others);
    out.required("rows", chart.rows);
    out.required("xLabel", chart.x_label);
    out.required("xNames", chart.x_names);
    out.required("logX", chart.log_x);
    out.required("logValue", chart.log_value);
    out.required("base", chart.base);
    out.required("xInBytes", chart.x_in_bytes);
    out.list("series", chart.series, std::bind_front(write_series, std::ref(quantities)));
  });
}

}  // namespace clgauge
