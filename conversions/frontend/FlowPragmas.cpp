//===- FlowPragmas.cpp - Read TACLeBench's pragmas for flow facts ---------===//

#include "conversions/frontend/FlowPragmas.h"

#include "clang/Lex/Pragma.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace dspc;
namespace json = llvm::json;

/// Larger counts and factors would overflow a path analysis.
static constexpr uint64_t maxNumber = UINT32_MAX;

static bool takeNumber(StringRef &text, uint64_t &number) {
  text = text.ltrim();
  unsigned radix = text.consume_front_insensitive("0x") ? 16 : 10;
  if (text.consumeInteger(radix, number))
    return false;
  text = text.ltrim("uUlL");
  return number <= maxNumber;
}

static bool takeWord(StringRef &text, StringRef word) {
  text = text.ltrim();
  return text.consume_front_insensitive(word);
}

/// A marker's name may have hyphens.
static StringRef takeName(StringRef &text) {
  text = text.ltrim();
  StringRef name = text.take_while(
      [](char c) { return llvm::isAlnum(c) || c == '_' || c == '-'; });
  text = text.drop_front(name.size());
  return name;
}

/// Reads `2*a + b`.
static bool takeSum(StringRef &text, json::Array &terms) {
  do {
    uint64_t factor = 1;
    text = text.ltrim();
    if (!text.empty() && llvm::isDigit(text.front()) &&
        !(takeNumber(text, factor) && takeWord(text, "*")))
      return false;
    StringRef name = takeName(text);
    if (name.empty())
      return false;
    terms.push_back(json::Object{{"factor", factor}, {"name", name.str()}});
  } while (takeWord(text, "+"));
  return true;
}

namespace {
class Handler : public PragmaHandler {
public:
  Handler(StringRef name, FlowPragma::Kind kind,
          std::shared_ptr<FlowPragmas> pragmas)
      : PragmaHandler(name), kind(kind), pragmas(std::move(pragmas)) {}

  void HandlePragma(Preprocessor &preprocessor, PragmaIntroducer introducer,
                    Token &) override {
    std::string line;
    Token token;
    // A bound may be a macro; a name is taken as it stands.
    auto next = [&] {
      if (kind == FlowPragma::LoopBound &&
          StringRef(line).rtrim().size() >= 3 &&
          llvm::is_contained({"min", "max"},
                             StringRef(line).take_back(3).lower()))
        preprocessor.Lex(token);
      else
        preprocessor.LexUnexpandedToken(token);
    };
    for (next(); token.isNot(tok::eod); next())
      line += (token.hasLeadingSpace() ? " " : "") +
              preprocessor.getSpelling(token);

    at = introducer.Loc;
    place = preprocessor.getSourceManager().getPresumedLoc(at);
    StringRef rest = line;
    size_t before = pragmas->size();
    if (parse(rest) && rest.trim().empty())
      return;
    pragmas->erase(pragmas->begin() + static_cast<ptrdiff_t>(before),
                   pragmas->end());
    static constexpr const char *forms[] = {
        "loopbound min N max M', with whole numbers and N <= M < 2^32",
        "marker NAME'",
        "flowrestriction 1*NAME + ... <= N*NAME + ...', with <=, >= or =",
        "entrypoint', with nothing after it"};
    DiagnosticsEngine &diags = preprocessor.getDiagnostics();
    diags.Report(at, diags.getCustomDiagID(DiagnosticsEngine::Error,
                                           "malformed pragma; write '%0"))
        << forms[kind];
  }

private:
  void add(json::Object fact) {
    fact["file"] = json::fixUTF8(place.getFilename());
    fact["line"] = place.getLine();
    pragmas->push_back({kind, at, std::move(fact)});
  }

  bool parse(StringRef &text) {
    switch (kind) {
    case FlowPragma::LoopBound: {
      uint64_t min = 0, max = 0;
      if ((takeWord(text, "min") && !takeNumber(text, min)) ||
          !takeWord(text, "max") || !takeNumber(text, max) || min > max)
        return false;
      add(json::Object{{"kind", "loop"}, {"min", min}, {"max", max}});
      return true;
    }
    case FlowPragma::Marker: {
      StringRef name = takeName(text);
      add(json::Object{{"kind", "marker"}, {"name", name.str()}});
      return !name.empty();
    }
    case FlowPragma::Restriction:
      return parseRestriction(text);
    case FlowPragma::EntryPoint:
      add(json::Object{{"kind", "entrypoint"}});
      return true;
    }
    return false;
  }

  bool parseRestriction(StringRef &text) {
    json::Array left, right;
    if (!takeSum(text, left))
      return false;
    bool isAtMost = takeWord(text, "<="),
         isAtLeast = !isAtMost && takeWord(text, ">=");
    if (!isAtMost && !isAtLeast)
      isAtMost = isAtLeast = takeWord(text, "==") || takeWord(text, "=");
    if ((!isAtMost && !isAtLeast) || !takeSum(text, right))
      return false;
    auto atMost = [&](json::Array less, json::Array more) {
      add(json::Object{{"kind", "restriction"},
                       {"left", std::move(less)},
                       {"right", std::move(more)}});
    };
    if (isAtMost)
      atMost(left, right);
    if (isAtLeast)
      atMost(right, left);
    return true;
  }

  FlowPragma::Kind kind;
  std::shared_ptr<FlowPragmas> pragmas;
  /// Of the pragma that is being read.
  SourceLocation at;
  PresumedLoc place;
};
} // namespace

void dspc::readFlowPragmas(Preprocessor &preprocessor,
                           const std::shared_ptr<FlowPragmas> &pragmas) {
  for (auto [name, kind] : {std::pair("loopbound", FlowPragma::LoopBound),
                            {"marker", FlowPragma::Marker},
                            {"flowrestriction", FlowPragma::Restriction},
                            {"entrypoint", FlowPragma::EntryPoint}})
    preprocessor.AddPragmaHandler(new Handler(name, kind, pragmas));
}
