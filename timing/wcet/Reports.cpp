//===- Reports.cpp - A result as text, JSON and a graph -------------------===//

#include "timing/wcet/Wcet.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

#include <map>

using namespace llvm;

namespace dspc::wcet {

static constexpr size_t shownLines = 10;

StringRef nameOf(Origin origin) {
  constexpr StringLiteral names[] = {"analysis",   "compiler",    "pragma",
                                     "annotation", "restriction", "runtime"};
  return names[static_cast<unsigned>(origin)];
}

static std::string shortly(const isa::SourceLine &place, StringRef otherwise) {
  return place.file.empty()
             ? otherwise.str()
             : formatv("{0}:{1}", sys::path::filename(place.file), place.line)
                   .str();
}

void printProblem(const Problem &problem, StringRef severity, raw_ostream &os) {
  if (problem.place.file.empty())
    os << "dspc-wcet";
  else
    os << problem.place.file << ':' << problem.place.line;
  os << ": " << severity << ": " << problem.message << '\n';
  if (!problem.annotation.empty())
    os << "  add to the annotation file: " << problem.annotation << '\n';
}

void printText(const Result &result, raw_ostream &os) {
  os << formatv("{0} takes at most {1} cycles on {2}\n", result.entry,
                *result.cycles, result.machine);
  auto cost = [&](uint64_t cycles) {
    return formatv("{0,12} {1,6:f1}%", cycles,
                   100.0 * static_cast<double>(cycles) /
                       static_cast<double>(*result.cycles))
        .str();
  };
  os << "\n      cycles   share      calls  function\n";
  for (const Result::Function &function : result.functions)
    os << formatv("{0} {1,10}  {2}\n", cost(function.cycles), function.calls,
                  function.name);
  if (!result.loops.empty())
    os << "\n      cycles   share iterations    bound  loop, and where its "
          "bound comes from\n";
  for (const Result::Loop &loop : result.loops)
    os << formatv(
        "{0} {1,10} {2,8}  {3}{4}: {5}{6}\n", cost(loop.cycles),
        loop.iterations, loop.bound ? std::to_string(*loop.bound) : "-",
        loop.place.file.empty() ? "" : shortly(loop.place, "") + " at ",
        loop.position, nameOf(loop.origin),
        loop.source.file.empty() ? "" : " at " + shortly(loop.source, ""));
  os << "\n      cycles   share  line\n";
  for (const Result::Line &line : ArrayRef(result.lines).take_front(shownLines))
    os << cost(line.cycles) << "  " << shortly(line.place, "(no line)") << '\n';
  if (result.icache || result.dcache)
    os << '\n';
  for (auto [name, cache] :
       {std::pair("icache", result.icache), std::pair("dcache", result.dcache)})
    if (cache)
      os << formatv("{0}: {1} misses; accesses: {2} always hit, {3} always "
                    "miss, {4} persistent, {5} unclassified\n",
                    name, cache->misses, cache->alwaysHit, cache->alwaysMiss,
                    cache->persistent, cache->unclassified);
}

static json::Value text(StringRef some) { return json::fixUTF8(some); }

static json::Object at(const isa::SourceLine &place, json::Object fields) {
  fields["file"] = place.file.empty() ? nullptr : text(place.file);
  fields["line"] = place.file.empty() ? json::Value(nullptr) : place.line;
  return fields;
}

static json::Value toJSON(const Problem &problem) {
  return at(problem.place,
            json::Object{{"message", text(problem.message)},
                         {"annotation", problem.annotation.empty()
                                            ? nullptr
                                            : text(problem.annotation)}});
}

static json::Value toJSON(const Result::Function &function) {
  return json::Object{{"name", text(function.name)},
                      {"calls", function.calls},
                      {"cycles", function.cycles}};
}

static json::Value toJSON(const Result::Loop &loop) {
  return at(loop.place, json::Object{{"function", text(loop.function)},
                                     {"position", text(loop.position)},
                                     {"bound", loop.bound},
                                     {"origin", nameOf(loop.origin)},
                                     {"source", loop.source.file.empty()
                                                    ? json::Value(nullptr)
                                                    : at(loop.source, {})},
                                     {"entries", loop.entries},
                                     {"iterations", loop.iterations},
                                     {"cycles", loop.cycles}});
}

static json::Value toJSON(const Result::Line &line) {
  return at(line.place, json::Object{{"cycles", line.cycles}});
}

static json::Value toJSON(const Result::Block &block) {
  return at(block.place, json::Object{{"function", text(block.function)},
                                      {"address", block.address},
                                      {"count", block.count},
                                      {"cycles", block.cycles}});
}

static json::Value toJSON(const Result::Edge &edge) {
  return json::Object{{"from", edge.from},
                      {"to", edge.to},
                      {"call", edge.isCall},
                      {"count", edge.count}};
}

static json::Value toJSON(const Result::Cache &cache) {
  return json::Object{{"misses", cache.misses},
                      {"always_hit", cache.alwaysHit},
                      {"always_miss", cache.alwaysMiss},
                      {"persistent", cache.persistent},
                      {"unclassified", cache.unclassified}};
}

void printJson(const Result &result, raw_ostream &os) {
  json::Object all{
      {"entry", text(result.entry)},   {"machine", text(result.machine)},
      {"cycles", result.cycles},       {"warnings", result.warnings},
      {"functions", result.functions}, {"loops", result.loops},
      {"lines", result.lines},         {"blocks", result.blocks},
      {"edges", result.edges}};
  if (result.icache)
    all["icache"] = *result.icache;
  if (result.dcache)
    all["dcache"] = *result.dcache;
  os << formatv("{0:2}\n", json::Value(std::move(all)));
}

/// Within a quoted label, where Graphviz gives three characters a meaning.
static std::string label(StringRef some) {
  std::string escaped;
  for (char c : json::fixUTF8(some))
    escaped += c == '"' || c == '\\' ? std::string{'\\', c}
               : c == '&'            ? "&amp;"
                                     : std::string(1, c);
  return escaped;
}

void printDot(const Result &result, raw_ostream &os) {
  os << formatv("digraph wcet {{\n  label=\"{0}: at most {1} cycles on {2}\"\n",
                label(result.entry), *result.cycles, label(result.machine))
     << "  labelloc=t fontname=Helvetica\n"
        "  node [shape=box style=filled fontname=Helvetica fontsize=10]\n"
        "  edge [fontname=Helvetica fontsize=10]\n";
  std::map<StringRef, std::vector<unsigned>> byFunction;
  uint64_t most = 1;
  for (auto [number, block] : enumerate(result.blocks)) {
    byFunction[block.function].push_back(number);
    most = std::max(most, block.cycles);
  }
  for (const auto &[function, numbers] : byFunction) {
    os << formatv("  subgraph cluster{0} {{\n    label=\"{1}\" color=gray\n",
                  numbers[0], label(function));
    for (unsigned number : numbers) {
      const Result::Block &block = result.blocks[number];
      os << formatv("    b{0} [label=\"{1:x} {2}", number, block.address,
                    label(shortly(block.place, "")));
      if (block.count)
        os << formatv("\\n{0}, {1} cycles\" fillcolor=\"0.05 {2:f2} 1\"]\n",
                      block.count == 1 ? "once"
                                       : std::to_string(block.count) + " times",
                      block.cycles,
                      0.08 + 0.6 * static_cast<double>(block.cycles) /
                                 static_cast<double>(most));
      else
        os << "\" fillcolor=white color=gray fontcolor=gray40]\n";
    }
    os << "  }\n";
  }
  for (const Result::Edge &edge : result.edges)
    os << formatv(
        "  b{0} -> b{1} [{2}{3}]\n", edge.from, edge.to,
        edge.count
            ? formatv("label=\" {0}\" color=firebrick penwidth=2", edge.count)
                  .str()
            : "color=gray",
        edge.isCall ? " style=dashed" : "");
  os << "}\n";
}

} // namespace dspc::wcet
