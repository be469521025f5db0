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

static std::string normalized(StringRef path) {
  SmallString<64> result = path;
  sys::path::remove_dots(result, /*remove_dot_dot=*/true);
  return result.str().str();
}

/// Whether one path is the other with folders left out at the front.
static bool isSameFile(StringRef a, StringRef b) {
  a = sys::path::remove_leading_dotslash(a);
  b = sys::path::remove_leading_dotslash(b);
  if (a.size() < b.size())
    std::swap(a, b);
  return a.consume_back(b) && (a.empty() || a.back() == '/');
}

/// The files of `program` that `name` may stand for.
static std::set<std::string> filesCalled(const isa::Program &program,
                                         StringRef name) {
  std::set<std::string> found;
  for (const std::string &path : program.sourceFiles())
    if (isSameFile(normalized(path), normalized(name)))
      found.insert(normalized(path));
  return found;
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
    if (kind.equals_insensitive("pragma"))
      return parsePragma();
    if (kind.equals_insensitive("stable"))
      return parseStable();
    if (kind.equals_insensitive("exit"))
      return parseExit();
    if (kind.equals_insensitive("pending"))
      return parsePending();
    if (kind.equals_insensitive("idle")) {
      annotations.idles = true;
      return expectEnd("'idle'");
    }
    if (kind.empty())
      return Error::success();
    return fail("expected 'loop', 'recursion', 'call', 'pragma', 'stable', "
                "'exit', 'idle' or 'pending', not '" +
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
    StringRef place = next();
    return next().equals_insensitive(keyword) ? parsePlace(entry, place)
                                              : fail("expected '" + form + "'");
  }

  /// Static functions of one name are one if a header defines them.
  Error checkUnique(StringRef name, ArrayRef<uint64_t> starts) const {
    std::optional<uint64_t> first;
    for (uint64_t start : starts) {
      const isa::Symbol *function = program.functionAt(start);
      if (!function || function->name != name)
        continue;
      if (first && *first != start &&
          !isSameLine(program.sourceLine(*first), program.sourceLine(start)))
        return fail(formatv("'{0}' may be {1} or {2}; write its address, {3:x} "
                            "or {4:x}",
                            name, program.describe(*first),
                            program.describe(start), *first, start));
      first = start;
    }
    return Error::success();
  }

  Error parsePlace(Entry &entry, StringRef place) {
    entry.source = source;
    if (auto [file, number] = place.rsplit(':'); file != place) {
      entry.line = {file.trim('"').str(), 0};
      replace(entry.line->file, '\\', '/');
      if (entry.line->file.empty() ||
          number.getAsInteger(10, entry.line->line) || !entry.line->line)
        return fail("'" + place + "' is not a file and a line");
      auto [known, isNew] = annotations.files.try_emplace(entry.line->file);
      if (isNew)
        known->second = filesCalled(program, entry.line->file);
      const std::set<std::string> &files = known->second;
      entry.isExact =
          files.size() > 1 && files.contains(normalized(entry.line->file));
      for (const std::string &other : files)
        if (!entry.isExact && !isSameFile(*files.begin(), other))
          return fail("'" + file + "' may be " + *files.begin() + " or " +
                      other + "; write its folder too");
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
      return checkUnique(function, starts);
    if (offset.getAsInteger(0, number))
      return fail("'" + offset + "' is not an offset");
    entry.address = program.addressOf(function).value_or(starts[0]) + number;
    return Error::success();
  }

  Error parseLimit(Limit &limit, StringRef keyword, StringRef form) {
    if (Error error = parsePlace(limit, keyword, form))
      return error;
    bool isDepth = keyword == "depth";
    if (isDepth && limit.line)
      return fail("expected '" + form + "'");
    return parseCount(limit.max, isDepth ? 1 : 0, keyword);
  }

  Error parseCount(uint64_t &number, unsigned least, StringRef keyword) {
    if (StringRef count = next();
        count.getAsInteger(10, number) || number > maxLimit || number < least)
      return fail(formatv(
          "expected a whole number from {0} to {1} after '{2}', not '{3}'",
          least, maxLimit, keyword, count));
    return expectEnd("the count");
  }

  Error expectEnd(const Twine &last) {
    StringRef extra = next();
    return extra.empty() ? Error::success()
                         : fail("unexpected '" + extra + "' after " + last);
  }

  /// Calls `take` on each of a list of names, which commas may part.
  Error parseNames(StringRef what, function_ref<Error(StringRef)> take) {
    bool isEmpty = true;
    for (StringRef word; !(word = next()).empty();)
      for (StringRef name : split(word, ',')) {
        isEmpty &= name.empty();
        if (Error error = name.empty() ? Error::success() : take(name))
          return error;
      }
    return isEmpty ? fail("expected " + what) : Error::success();
  }

  Error parsePragma() {
    Limit limit;
    StringRef place = next(), keyword = next();
    bool ignores = keyword.equals_insensitive("ignore");
    if (!place.contains(':') ||
        (!ignores && !keyword.equals_insensitive("max")))
      return fail("expected 'pragma FILE:LINE max COUNT' or 'pragma FILE:LINE "
                  "ignore'");
    if (Error error = parsePlace(limit, place))
      return error;
    if (ignores) {
      annotations.ignoredPragmas.push_back(limit);
      return expectEnd("'ignore'");
    }
    return parseCount(annotations.pragmas.emplace_back(limit).max, 0, "max");
  }

  /// Compilers put the name of a function before that of its static variable,
  /// or a number behind it.
  bool addVariables(StringRef name) {
    size_t before = annotations.variables.size();
    for (const isa::Symbol &symbol : program.symbols())
      if (symbol.kind == isa::Symbol::Object && symbol.size != 0 &&
          (symbol.name == name ||
           (isNamed(symbol.name, name) &&
            all_of(symbol.name.drop_front(name.size() + 1), isDigit))))
        annotations.variables.emplace_back(symbol.address,
                                           symbol.address + symbol.size - 1);
    return annotations.variables.size() != before;
  }

  Error parseStable() {
    return parseNames(
        "a variable, a place or '*' after 'stable'", [&](StringRef name) {
          annotations.isAllStable |= name == "*";
          if (name == "*" || addVariables(name))
            return Error(Error::success());
          Error error = parsePlace(annotations.stableCode.emplace_back(), name);
          if (!error || name.find_first_of(":+") != StringRef::npos ||
              program.addressOf(name))
            return error;
          consumeError(std::move(error));
          return fail("the program has no variable or function '" + name + "'");
        });
  }

  Error parseExit() {
    return parseNames("a function after 'exit'", [&](StringRef name) {
      return name.contains(':')
                 ? fail("expected a function after 'exit'")
                 : parsePlace(annotations.exits.emplace_back(), name);
    });
  }

  Error parsePending() {
    uint64_t bytes = 0;
    Error error = parseCount(bytes, 0, "pending");
    annotations.pending = std::max(annotations.pending.value_or(0), bytes);
    return error;
  }

  Error parseCall(Call &call) {
    if (Error error =
            parsePlace(call, "targets", "call FILE:LINE targets FUNCTION..."))
      return error;
    return parseNames("a function after 'targets'", [&](StringRef name) {
      return findFunction(name, false, call.targets);
    });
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
  text.consume_front(byteOrderMark);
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
  sort(annotations.variables);
  return annotations;
}

bool isSameLine(const isa::SourceLine &a, const isa::SourceLine &b) {
  return a.line == b.line && isSameFile(a.file, b.file);
}

bool Annotations::applies(const Entry &entry, uint64_t address,
                          const isa::SourceLine &place) const {
  const isa::Symbol *function = program->functionAt(address);
  bool matches =
      entry.line ? isSameLine(*entry.line, place) &&
                       (!entry.isExact ||
                        normalized(entry.line->file) == normalized(place.file))
      : entry.address ? entry.address == address
                      : function && isNamed(function->name, entry.function);
  entry.isUsed |= matches;
  return matches;
}

const Annotations::Limit *Annotations::forLoop(uint64_t header,
                                               const isa::SourceLine &place,
                                               bool isAsInSource) const {
  const Limit *best = nullptr;
  for (const Limit &limit : loops)
    if ((isAsInSource || limit.address) && applies(limit, header, place) &&
        (!best || limit.max < best->max))
      best = &limit;
  return best;
}

const Annotations::Limit *Annotations::forRecursion(uint64_t function) const {
  const Limit *best = nullptr;
  for (const Limit &limit : recursions)
    if (applies(limit, function, {}) && (!best || limit.max <= best->max))
      best = &limit;
  return best;
}

bool Annotations::endsProgram(uint64_t function) const {
  return count_if(exits, [&](const Entry &entry) {
           return applies(entry, function, {});
         }) != 0;
}

bool Annotations::isStable(uint64_t address) const {
  return isAllStable ||
         count_if(stableCode, [&](const Entry &entry) {
           return applies(entry, address,
                          entry.line ? program->sourceLine(address)
                                     : isa::SourceLine());
         }) != 0;
}

void Annotations::overrule(isa::FlowFacts &facts) const {
  auto isIgnored = [&](const auto &fact) {
    return count_if(ignoredPragmas, [&](const Entry &entry) {
             return applies(entry, 0, fact.place);
           }) != 0;
  };
  erase_if(facts.restrictions, isIgnored);
  erase_if(facts.loops, [&](const isa::FlowFacts::Loop &fact) {
    return !fact.isProven && isIgnored(fact);
  });
  for (isa::FlowFacts::Loop &fact : facts.loops)
    for (const Limit &limit : pragmas)
      if (!fact.isProven && applies(limit, 0, fact.place))
        fact.max = limit.max + (fact.isEndless ? 1 : 0);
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
  collect(pragmas);
  collect(ignoredPragmas);
  collect(stableCode);
  return places;
}

std::string positionOf(const isa::Program &program, uint64_t address) {
  const isa::Symbol *function = program.functionAt(address);
  if (!function || program.addressOf(function->name) != function->address)
    return formatv("{0:x}", address);
  return formatv("{0}+{1:x}", function->name, address - function->address);
}

std::string annotationLine(const isa::Program &program,
                           const isa::SourceLine &place) {
  StringRef file = sys::path::filename(place.file);
  if (filesCalled(program, file).size() > 1)
    file = place.file;
  if (file.empty() || file.contains('"'))
    return {};
  return formatv("{0}{1}{0}:{2}",
                 file.find_first_of(" \t#") == StringRef::npos ? "" : "\"",
                 file, place.line);
}

std::string annotationPlace(const isa::Program &program, uint64_t address,
                            const isa::SourceLine &place) {
  std::string line = annotationLine(program, place);
  return line.empty() ? positionOf(program, address) : line;
}

} // namespace dspc::wcet
