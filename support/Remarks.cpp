//===- Remarks.cpp - Decisions, in the source's own words -----------------===//

#include "support/Remarks.h"

#include "dialects/spec/Spec.h"

#include "mlir/IR/Remarks.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace dspc;

static constexpr StringLiteral category = "dspc", textKey = "Remark",
                               blockerKey = "Blocker", whenKey = "When";

std::string Remark::message() const {
  return blocker ? leftToClang.str() + text : text;
}

namespace {
class Streamer : public remark::detail::MLIRRemarkStreamerBase {
public:
  explicit Streamer(std::function<void(Remark)> listener)
      : listener(std::move(listener)) {}

  void streamOptimizationRemark(const remark::detail::Remark &given) override {
    Remark own = {given.getLocation(),
                  given.getRemarkType() != llvm::remarks::Type::Passed,
                  {}};
    for (const remark::detail::Remark::Arg &argument : given.getArgs())
      if (argument.key == textKey)
        own.text = argument.val;
      else if (argument.key == whenKey)
        own.when = argument.val;
      else if (argument.key == blockerKey)
        own.blocker = static_cast<Blocker>(
            llvm::find(blockerNames, argument.val) - std::begin(blockerNames));
    listener(std::move(own));
  }

private:
  std::function<void(Remark)> listener;
};
} // namespace

void dspc::listenToRemarks(MLIRContext &context,
                           std::function<void(Remark)> listener) {
  (void)remark::enableOptimizationRemarks(
      context, std::make_unique<Streamer>(std::move(listener)),
      std::make_unique<remark::RemarkEmittingPolicyAll>(),
      {"", category.str(), category.str(), "", ""});
}

static std::optional<StringRef> constantsAround(Operation *op) {
  if (auto version = dyn_cast<spec::VersionOp>(op))
    return version.getWhen();
  for (Region *at = op->getParentRegion(); at; at = at->getParentRegion())
    if (auto version = dyn_cast<spec::VersionOp>(at->getParentOp());
        version && version.getWhen() && at == &version.getSpecialized())
      return version.getWhen();
  return std::nullopt;
}

static void say(Operation *op, const Remark &own) {
  std::optional<StringRef> when = constantsAround(op);
  auto function = op->getParentOfType<FunctionOpInterface>();
  auto options = remark::RemarkOpts::name(own.blocker    ? "Rejected"
                                          : own.isMissed ? "NotTransformed"
                                                         : "Transformed")
                     .category(category)
                     .function(function ? function.getName() : "");
  using Argument = remark::detail::Remark::Arg;
  remark::detail::InFlightRemark flying =
      (own.isMissed ? remark::missed : remark::passed)(own.location, options);
  if (!flying) {
    bool isSaid = !when || StringRef(own.text).contains(*when);
    emitRemark(own.location)
        << own.message() << (isSaid ? "" : " (when " + when->str() + ")");
    return;
  }
  flying << Argument(textKey, own.text);
  if (own.blocker)
    flying << Argument(blockerKey,
                       blockerNames[static_cast<size_t>(*own.blocker)].str());
  if (when)
    flying << Argument(whenKey, *when);
}

void dspc::remarkDone(Operation *op, const Twine &message,
                      std::optional<Location> place) {
  say(op, {place.value_or(op->getLoc()), false, message.str()});
}

void dspc::remarkMissed(Operation *op, const Twine &message) {
  say(op, {op->getLoc(), true, message.str()});
}

void dspc::remarkRejected(Operation *op, const Reason &reason) {
  say(op, {op->getLoc(), true, reason.text, reason.blocker});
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
