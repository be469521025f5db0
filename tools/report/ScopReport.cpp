//===- ScopReport.cpp - The file that --scop-report writes ----------------===//

#include "tools/report/ScopReport.h"

#include "tools/Output.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace dspc {

// In the order of their enums.
static constexpr StringLiteral statusNames[] = {"exact", "approximated",
                                                "rejected"};

StringRef nameOf(Status status) { return statusNames[to_underlying(status)]; }

static StringRef nameOf(Blocker blocker) {
  return blockerNames[to_underlying(blocker)];
}

bool ScopReport::has(const Verdict &verdict) const {
  return entries.contains(placeOf(verdict));
}

std::vector<ReportEntry> ScopReport::loops() const {
  auto all = make_second_range(entries);
  return {all.begin(), all.end()};
}

void ScopReport::add(ReportEntry entry) {
  auto place = entries.find(placeOf(entry.verdict));
  // Without a line, nothing says that two loops are the same.
  if (place == entries.end() || entry.verdict.line == 0) {
    entries.emplace(placeOf(entry.verdict), entry);
    return;
  }
  ReportEntry &kept = place->second;
  kept.polly |= entry.polly;
  auto rank = [](const Verdict &verdict) {
    return std::pair(verdict.status,
                     verdict.versioned && verdict.status != Status::Rejected);
  };
  if (rank(entry.verdict) < rank(kept.verdict))
    kept.verdict = std::move(entry.verdict);
}

template <typename Enum>
static bool parseName(StringRef name, ArrayRef<StringLiteral> names,
                      Enum &result) {
  const auto *found = find(names, name);
  if (found != names.end())
    result = static_cast<Enum>(found - names.begin());
  return found != names.end();
}

static bool fromJSON(const json::Value &value, ReportEntry &entry,
                     json::Path path) {
  Verdict &verdict = entry.verdict;
  std::string status;
  std::vector<std::string> reasons, blockers;
  json::ObjectMapper fields(value, path);
  if (!fields || !fields.map("file", verdict.file) ||
      !fields.map("line", verdict.line) ||
      !fields.map("column", verdict.column) ||
      !fields.map("function", verdict.function) ||
      !fields.map("status", status) ||
      !fields.map("versioned", verdict.versioned) ||
      !fields.map("polly", entry.polly) || !fields.map("reasons", reasons) ||
      !fields.map("blockers", blockers))
    return false;
  for (auto [text, name] : zip(reasons, blockers)) {
    Blocker blocker = Blocker::Unsupported;
    if (!parseName(name, blockerNames, blocker))
      return false;
    verdict.reasons.push_back({blocker, text});
  }
  return parseName(status, statusNames, verdict.status);
}

Error ScopReport::read(StringRef json) {
  Expected<json::Value> report = json::parse(json);
  if (!report)
    return report.takeError();
  json::Path::Root root("report");
  json::ObjectMapper fields(*report, root);
  std::vector<ReportEntry> loops;
  if (!fields || !fields.map("loops", loops))
    return root.getError();
  for (ReportEntry &entry : loops)
    add(std::move(entry));
  return Error::success();
}

static void writeEntry(json::OStream &out, const ReportEntry &entry) {
  const Verdict &verdict = entry.verdict;
  out.attribute("file", json::fixUTF8(verdict.file));
  out.attribute("line", verdict.line);
  out.attribute("column", verdict.column);
  out.attribute("function", json::fixUTF8(verdict.function));
  out.attribute("status", nameOf(verdict.status));
  out.attribute("versioned", verdict.versioned);
  out.attribute("polly", entry.polly);
  out.attributeArray("reasons", [&] {
    for (const Reason &reason : verdict.reasons)
      out.value(json::fixUTF8(reason.text));
  });
  out.attributeArray("blockers", [&] {
    for (const Reason &reason : verdict.reasons)
      out.value(nameOf(reason.blocker));
  });
}

static void writeSummary(json::OStream &out, ArrayRef<ReportEntry> loops) {
  out.attribute("loops", loops.size());
  for (StringRef status : statusNames)
    out.attribute(status, count_if(loops, [&](const ReportEntry &entry) {
                    return nameOf(entry.verdict.status) == status;
                  }));
  out.attribute("polly", count_if(loops, [](const ReportEntry &entry) {
                  return entry.polly;
                }));

  auto rejectedFor = [&](StringRef blocker) {
    return count_if(loops, [&](const ReportEntry &entry) {
      return entry.verdict.status == Status::Rejected &&
             any_of(entry.verdict.reasons, [&](const Reason &reason) {
               return nameOf(reason.blocker) == blocker;
             });
    });
  };
  out.attributeObject("blockers", [&] {
    for (StringRef blocker : blockerNames)
      out.attribute(blocker, rejectedFor(blocker));
  });
}

Error ScopReport::write(StringRef path) const {
  std::vector<ReportEntry> loops = this->loops();
  return writeFile(path, [&](raw_ostream &os) {
    json::OStream out(os, /*IndentSize=*/2);
    out.object([&] {
      out.attributeArray("loops", [&] {
        for (const ReportEntry &entry : loops)
          out.object([&] { writeEntry(out, entry); });
      });
      out.attributeObject("summary", [&] { writeSummary(out, loops); });
    });
    os << '\n';
  });
}

} // namespace dspc
