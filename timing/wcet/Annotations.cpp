//===- Annotations.cpp - What the user says about a program ---------------===//

#include "timing/wcet/Annotations.h"

#include "machines/TextFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace dspc::wcet {

static constexpr uint64_t maxFileSize = 1 << 20, maxLimit = 1ULL << 40;

/// A clone is called after its function, with a dot and a suffix.
static bool isNamed(StringRef symbol, StringRef function) {
  return symbol.consume_front(function) && (symbol.empty() || symbol[0] == '.');
}

class Annotations::Parser {
public:
  Parser(Annotations &annotations, isa::SourceLine source, StringRef text)
      : annotations(annotations), program(*annotations.program),
        source(std::move(source)), rest(text) {}

  Error parse() {
    StringRef kind = next();
    if (kind.equals_insensitive("loop"))
      return parseLimit(annotations.loops.emplace_back(), "max",
                        "loop FILE:LINE max COUNT");
    if (kind.equals_insensitive("recursion"))
      return parseLimit(annotations.recursions.emplace_back(), "depth",
                        "recursion FUNCTION depth COUNT");
    if (kind.equals_insensitive("call"))
      return parseCall(annotations.calls.emplace_back());
    if (kind.empty())
      return Error::success();
    return fail("expected 'loop', 'recursion' or 'call', not '" +
                kind.take_front(40) + "'");
  }

private:
  Error fail(const Twine &why) const {
    return createStringError(source.file + ":" + Twine(source.line) + ": " +
                             why);
  }

  /// Empty at the end of the line, and at a comment.
  StringRef next() {
    rest = rest.ltrim();
    if (rest.starts_with("#"))
      return rest = "";
    size_t quoted = rest.starts_with("\"") ? rest.find('"', 1) : 0;
    StringRef word = rest.substr(0, rest.find_first_of(" \t\r#", quoted));
    rest = rest.drop_front(word.size());
    return word;
  }

  /// Adds each function of that name.
  Error findFunction(StringRef name, bool hasClones,
                     std::vector<uint64_t> &starts) const {
    size_t before = starts.size();
    for (const isa::Symbol &symbol : program.symbols())
      if ((hasClones ? isNamed(symbol.name, name) : symbol.name == name) &&
          program.isExecutable(symbol.address))
        starts.push_back(symbol.address);
    return starts.size() > before
               ? Error::success()
               : fail("the program has no function '" + name + "'");
  }

  Error parsePlace(Entry &entry, StringRef keyword, StringRef form) {
    entry.source = source;
    StringRef place = next();
    if (!next().equals_insensitive(keyword))
      return fail("expected '" + form + "'");
    if (auto [file, number] = place.rsplit(':'); file != place) {
      entry.line = {file.trim('"').str(), 0};
      replace(entry.line->file, '\\', '/');
      if (entry.line->file.empty() ||
          number.getAsInteger(10, entry.line->line) || !entry.line->line)
        return fail("'" + place + "' is not a file and a line");
      return Error::success();
    }
    uint64_t number = 0;
    if (place.starts_with_insensitive("0x") && !place.getAsInteger(0, number)) {
      entry.address = number;
      return Error::success();
    }
    auto [function, offset] = place.split('+');
    entry.function = function;
    std::vector<uint64_t> starts;
    if (Error error = findFunction(function, true, starts))
      return error;
    if (function == place)
      return Error::success();
    if (offset.getAsInteger(0, number))
      return fail("'" + offset + "' is not an offset");
    entry.address = program.addressOf(function).value_or(starts[0]) + number;
    return Error::success();
  }

  Error parseLimit(Limit &limit, StringRef keyword, StringRef form) {
    if (Error error = parsePlace(limit, keyword, form))
      return error;
    bool isDepth = keyword == "depth";
    if (isDepth && (limit.line || limit.address))
      return fail("expected '" + form + "'");
    if (StringRef count = next(); count.getAsInteger(10, limit.max) ||
                                  limit.max > maxLimit ||
                                  (isDepth && !limit.max))
      return fail(formatv(
          "expected a whole number from {0} to {1} after '{2}', not '{3}'",
          int(isDepth), maxLimit, keyword, count));
    if (StringRef extra = next(); !extra.empty())
      return fail("unexpected '" + extra + "' after the count");
    return Error::success();
  }

  Error parseCall(Call &call) {
    if (Error error =
            parsePlace(call, "targets", "call FILE:LINE targets FUNCTION..."))
      return error;
    for (StringRef word; !(word = next()).empty();)
      for (StringRef name : split(word, ','))
        if (Error error = name.empty()
                              ? Error::success()
                              : findFunction(name, false, call.targets))
          return error;
    return call.targets.empty() ? fail("expected a function after 'targets'")
                                : Error::success();
  }

  Annotations &annotations;
  const isa::Program &program;
  isa::SourceLine source;
  StringRef rest;
};

Expected<Annotations> Annotations::read(StringRef path,
                                        const isa::Program &program) {
  Annotations annotations;
  annotations.program = &program;
  if (path.empty())
    return annotations;
  Expected<std::string> bytes = readUpTo(path, maxFileSize);
  if (!bytes)
    return createFileError(path, bytes.takeError());
  StringRef text = *bytes;
  if (text.size() > maxFileSize)
    return createStringError(path +
                             ": an annotation file may have at most 1 MB");
  if (text.contains('\0'))
    return createStringError(path +
                             ":1: this is not UTF-8 text; save it as UTF-8");
  text.consume_front("\xef\xbb\xbf");
  for (unsigned line = 1; !text.empty(); ++line) {
    StringRef first =
        text.take_until([](char c) { return c == '\r' || c == '\n'; });
    // Text that is pasted from a page may have no-break spaces.
    std::string plain = join(to_vector(split(first, "\xc2\xa0")), " ");
    if (Error error = Parser(annotations, {path.str(), line}, plain).parse())
      return error;
    text = text.drop_front(first.size());
    text.consume_front("\r");
    text.consume_front("\n");
  }
  return annotations;
}

/// Whether one path is the other with folders left out at the front.
static bool isSameFile(StringRef a, StringRef b) {
  a = sys::path::remove_leading_dotslash(a);
  b = sys::path::remove_leading_dotslash(b);
  if (a.size() < b.size())
    std::swap(a, b);
  return a.consume_back(b) && (a.empty() || a.back() == '/');
}

bool Annotations::applies(const Entry &entry, uint64_t address,
                          const isa::SourceLine &place) const {
  const isa::Symbol *function = program->functionAt(address);
  bool matches = entry.line ? entry.line->line == place.line &&
                                  isSameFile(entry.line->file, place.file)
                 : entry.address
                     ? entry.address == address
                     : function && isNamed(function->name, entry.function);
  entry.isUsed |= matches;
  return matches;
}

const Annotations::Limit *
Annotations::forLoop(uint64_t header, const isa::SourceLine &place) const {
  const Limit *best = nullptr;
  for (const Limit &limit : loops)
    if (applies(limit, header, place) && (!best || limit.max < best->max))
      best = &limit;
  return best;
}

const Annotations::Limit *Annotations::forRecursion(StringRef function) const {
  const Limit *best = nullptr;
  for (const Limit &limit : recursions)
    if (isNamed(function, limit.function)) {
      limit.isUsed = true;
      best = best && best->max < limit.max ? best : &limit;
    }
  return best;
}

std::vector<uint64_t> Annotations::targetsOf(uint64_t call) const {
  std::vector<uint64_t> targets;
  for (const Call &entry : calls)
    if (applies(entry, call, program->sourceLine(call)))
      append_range(targets, entry.targets);
  return targets;
}

std::vector<isa::SourceLine> Annotations::unused() const {
  std::vector<isa::SourceLine> places;
  auto collect = [&](const auto &entries) {
    for (const Entry &entry : entries)
      if (!entry.isUsed)
        places.push_back(entry.source);
  };
  collect(loops);
  collect(recursions);
  collect(calls);
  return places;
}

std::string positionOf(const isa::Program &program, uint64_t address) {
  const isa::Symbol *function = program.functionAt(address);
  if (!function || program.addressOf(function->name) != function->address)
    return formatv("{0:x}", address);
  return formatv("{0}+{1:x}", function->name, address - function->address);
}

std::string annotationPlace(const isa::Program &program, uint64_t address,
                            const isa::SourceLine &place) {
  StringRef file = sys::path::filename(place.file);
  if (file.empty() || file.contains('"'))
    return positionOf(program, address);
  return formatv("{0}{1}{0}:{2}",
                 file.find_first_of(" \t#") == StringRef::npos ? "" : "\"",
                 file, place.line);
}

} // namespace dspc::wcet
