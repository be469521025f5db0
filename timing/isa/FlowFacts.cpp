//===- FlowFacts.cpp - What the compiler has recorded about counts --------===//

#include "timing/isa/FlowFacts.h"

#include "timing/isa/Notes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace dspc::isa;

namespace dspc::isa {
// LLVM's JSON library finds these by their argument.
static bool fromJSON(const json::Value &value,
                     FlowFacts::Restriction::Term &term, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("factor", term.factor) &&
         object.map("name", term.name);
}

static bool fromJSON(const json::Value &value, FlowFacts::SourceLoop &loop,
                     json::Path path) {
  std::vector<uint64_t> lines;
  if (!fromJSON(value, lines, path) || lines.size() != 3) {
    path.report("expected three lines");
    return false;
  }
  loop = {unsigned(lines[0]), unsigned(lines[1]), unsigned(lines[2])};
  return true;
}
} // namespace dspc::isa

static bool addFact(const json::Value &value, FlowFacts &facts,
                    json::Path path) {
  json::ObjectMapper object(value, path);
  std::string kind, name, home;
  SourceLine place;
  uint64_t line = 0;
  if (!object || !object.map("kind", kind) ||
      !object.mapOptional("name", name) || !object.mapOptional("home", home) ||
      !object.mapOptional("file", place.file) ||
      !object.mapOptional("line", line))
    return false;
  place.line = line;
  if (kind == "marker")
    facts.markers[name];
  if (kind == "entrypoint")
    facts.entryPoints.push_back({name, home});
  if (kind == "loops") {
    facts.sourceLoops.emplace_back().first = place.file;
    return object.map("lines", facts.sourceLoops.back().second);
  }
  if (kind == "library")
    return object.map("globals", facts.library.emplace().globals) &&
           object.map("locals", facts.library->locals);
  if (kind == "restriction") {
    std::vector<FlowFacts::Restriction::Term> left, right;
    if (!object.map("left", left) || !object.map("right", right))
      return false;
    facts.restrictions.push_back(
        {place, to_vector<1>(left), to_vector<1>(right), home});
  }
  if (kind != "loop")
    return true;
  FlowFacts::Loop &loop = facts.loops.emplace_back();
  loop.place = place;
  return object.map("entry", loop.entry) && object.map("body", loop.body) &&
         object.map("min", loop.min) && object.map("max", loop.max) &&
         object.mapOptional("proven", loop.isProven) &&
         object.mapOptional("endless", loop.isEndless);
}

static Error readFacts(StringRef bytes, FlowFacts &facts) {
  // A header's pragma is in each object that includes it.
  StringSet<> seen;
  for (StringRef text : split(bytes, StringRef("\0", 1))) {
    if (text.empty() || !seen.insert(text).second)
      continue;
    Expected<json::Value> value = json::parse(text);
    if (!value)
      return value.takeError();
    json::Path::Root root;
    if (!addFact(*value, facts, root))
      return root.getError();
  }
  return Error::success();
}

static Error readMarkers(StringRef bytes, unsigned addressBytes,
                         FlowFacts &facts) {
  return readRecords(bytes, addressBytes,
                     [&](uint64_t address, StringRef name) {
                       facts.markers[name.str()].push_back(address);
                       facts.markersAt[address].emplace_back(name);
                     });
}

static Error readSections(const object::ObjectFile &file, FlowFacts &facts) {
  for (object::SectionRef section : file.sections()) {
    StringRef name, bytes;
    if (Error error = joinErrors(section.getName().moveInto(name),
                                 section.getContents().moveInto(bytes)))
      return error;
    if (name == ".dspc.machine")
      facts.machine = bytes;
    Error error = name == ".dspc.facts" ? readFacts(bytes, facts)
                  : name == ".dspc.markers"
                      ? readMarkers(bytes, file.getBytesInAddress(), facts)
                      : Error::success();
    if (error)
      return createStringError("its section " + name +
                               " is damaged: " + toString(std::move(error)));
  }
  return Error::success();
}

Expected<FlowFacts> FlowFacts::read(StringRef elfPath) {
  auto file = object::ObjectFile::createObjectFile(elfPath);
  FlowFacts facts;
  if (Error error =
          file ? readSections(*file->getBinary(), facts) : file.takeError())
    return createFileError(elfPath, std::move(error));
  erase_if(facts.loops, [&](const Loop &loop) {
    return !facts.markers.contains(loop.entry) &&
           !facts.markers.contains(loop.body);
  });
  for (const Loop &loop : facts.loops) {
    facts.markers[loop.entry];
    facts.markers[loop.body];
  }
  return facts;
}
