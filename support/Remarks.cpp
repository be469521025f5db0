//===- Remarks.cpp - Decisions, in the source's own words -----------------===//

#include "support/Remarks.h"

using namespace mlir;

void dspc::remarkDone(Location location, const Twine &message) {
  emitRemark(location) << message;
}

void dspc::remarkMissed(Location location, const Twine &message) {
  InFlightDiagnostic remark = emitRemark(location) << message;
  remark.getUnderlyingDiagnostic()->getMetadata().emplace_back(
      StringRef("missed"));
}

static constexpr StringLiteral rejectionPrefix = "loop left to clang: ";

void dspc::remarkRejected(Location location, const Reason &reason) {
  InFlightDiagnostic remark = emitRemark(location)
                              << Twine(rejectionPrefix) + reason.text;
  remark.getUnderlyingDiagnostic()->getMetadata().emplace_back(
      static_cast<int64_t>(reason.blocker));
}

std::optional<dspc::Reason> dspc::rejectionIn(Diagnostic &remark) {
  if (!isMissedRemark(remark) ||
      remark.getMetadata().front().getKind() !=
          DiagnosticArgument::DiagnosticArgumentKind::Integer)
    return std::nullopt;
  return Reason{
      static_cast<Blocker>(remark.getMetadata().front().getAsInteger()),
      remark.str().substr(rejectionPrefix.size())};
}

bool dspc::isMissedRemark(Diagnostic &remark) {
  return !remark.getMetadata().empty();
}

StringRef dspc::spellingOf(Location location) {
  if (auto named = dyn_cast<NameLoc>(location))
    return named.getName().getValue();
  if (auto fused = dyn_cast<FusedLoc>(location))
    if (auto text = dyn_cast_if_present<StringAttr>(fused.getMetadata()))
      return text.getValue();
  return {};
}

std::string dspc::quoted(Location location, const Twine &otherwise) {
  StringRef text = spellingOf(location);
  return text.empty() ? otherwise.str() : ("'" + text + "'").str();
}

std::string dspc::describeLoop(Value counter) {
  // A loop that copies a structure, or is in a macro, is named after an
  // expression.
  if (StringRef name = spellingOf(counter.getLoc());
      !name.empty() && name.find_first_of("[.*>(") == StringRef::npos)
    return ("loop '" + name + "'").str();
  if (auto place = counter.getLoc()->findInstanceOf<FileLineColLoc>())
    return "the loop on line " + std::to_string(place.getLine());
  return "a loop";
}
