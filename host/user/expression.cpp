#include "user/expression.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace clgauge::user {

double Names::evaluate(const std::string& text) {
  if (text.find_first_of("=<>?:&|^\"") != std::string::npos)
    throw InputError("an expression has only + - * / %, ceil, min and max");
  mu::Parser parser;
  parser.ClearConst();
  parser.DefineFun("ceil", static_cast<mu::fun_type1>([](double value) { return std::ceil(value); }));
  parser.DefineOprtChars("+-*/%");
  parser.DefineOprt("%", [](double left, double right) { return std::fmod(left, right); }, mu::prMUL_DIV);
  std::map<std::string, double> variables(values_.begin(), values_.end());
  std::vector<std::string> known;
  for (auto& [name, value] : variables) parser.DefineVar(known.emplace_back(name), &value);
  parser.SetExpr(text);
  for (const auto& [name, address] : parser.GetUsedVar()) {
    if (!variables.contains(name))
      throw InputError(trimmed(
          fmt::format("'{}' names nothing here. {}", name, known.empty() ? "" : suggest(name, known))));
    used.insert(name);
  }
  const double value = parser.Eval();
  if (parser.GetNumResults() != 1) throw InputError("a comma belongs only between a function's arguments");
  return value;
}

double Names::number(const JsonIn& in) {
  double value = 0;
  if (!in.is_string()) {
    in.read(value);
    return value;
  }
  std::string text;
  in.read(text);
  try {
    return evaluate(text);
  } catch (const mu::ParserError& error) {
    in.reject("is no expression: " + printable(error.GetMsg()));
  } catch (const InputError& error) {
    in.reject(std::string("is no expression: ") + printable(error.what()));
  }
}

size_t Names::size(const JsonIn& in, size_t least, size_t most) {
  uint64_t whole = 0;
  if (!in.is_string()) in.read(whole);
  const double value = in.is_string() ? number(in) : static_cast<double>(whole);
  std::string context = in.is_string() ? fmt::format(", and is {}", value) : "";
  for (const auto& [name, its] : values_) {
    if (in.is_string() && in.text().find(name) != std::string::npos)
      context += fmt::format(", with {}={}", name, its);
  }
  if (!(value >= static_cast<double>(least) && value <= static_cast<double>(most)))
    in.reject(fmt::format("must be from {} to {}{}", least, most, context));
  if (value != std::floor(value)) in.reject("must be a whole number" + context + ". ceil() rounds up");
  return static_cast<size_t>(value);
}

}  // namespace clgauge::user
