//===- ProfileText.cpp - A profile for people to read ---------------------===//

#include "tools/report/ProfileText.h"
#include "llvm/Support/FileSystem.h"

#include "passes/profile/Profile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

#include <set>

using namespace llvm;
using namespace dspc;

/// Trip counts with a smaller share of the time are not listed.
static constexpr double minTimeShare = 0.05;

/// Control characters of a damaged file would reach the terminal.
static std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == 127; }, '?');
  return text;
}

static std::string nameOf(const Spot &spot, StringRef kind) {
  return spot.name.empty() ? formatv("the {0} on line {1}", kind, spot.line)
         : kind == "loop"  ? "loop '" + printable(spot.name) + "'"
                           : "'" + printable(spot.name) + "'";
}

static std::string countCalls(double calls) {
  return formatv("{0:f0} call{1}", calls, calls == 1 ? "" : "s");
}

static void printSizes(const Record &record, raw_ostream &os) {
  for (const auto &[spot, classes] :
       zip_equal(record.site.loops, record.trips)) {
    double total = 0;
    for (const Record::Trips &trips : make_second_range(classes))
      total += trips.nanoseconds;
    std::vector<std::string> parts;
    for (const Record::Trips &trips : make_second_range(classes))
      if (trips.nanoseconds >= minTimeShare * total)
        parts.push_back(
            formatv("{0:f0}", trips.mean()).str() +
            (classes.size() == 1 || total == 0
                 ? ""
                 : formatv(" ({0:P0} of the time)", trips.nanoseconds / total)
                       .str()));
    if (!parts.empty())
      os << "  iterations of " << nameOf(spot, "loop") << ": "
         << join(parts, ", ") << '\n';
  }
}

static void printValues(const Record &record, raw_ostream &os) {
  std::set<std::string> said;
  for (const auto &[spot, seen] :
       zip_equal(record.site.parameters, record.parameters)) {
    std::vector<std::string> parts;
    for (auto [value, share] : seen.repeated())
      if (share == 1 || share * seen.reads > 1.5)
        parts.push_back(formatv("{0} in {1:P0}", value, share));
    std::string text = nameOf(spot, "value") + " is " + join(parts, ", ");
    if (!parts.empty() && said.insert(text).second)
      os << "  " << text << " of the calls\n";
  }
}

static void print(const Record &record, raw_ostream &os) {
  const Site &site = record.site;
  SmallString<128> folder;
  StringRef file = site.file;
  if (!sys::fs::current_path(folder))
    file.consume_front((folder + "/").str());
  os << formatv("{0}:{1}:{2}: in {3}: {4:f3} ms, {5}\n", printable(file.str()),
                site.loops.front().line, site.loops.front().column,
                printable(site.function), record.nanoseconds / 1e6,
                countCalls(record.calls));
  if (!site.isOptimized)
    os << "  left to clang" << (site.whyLeft.empty() ? "" : ": ")
       << printable(site.whyLeft) << '\n';
  else if (std::optional<double> gain = record.gain())
    os << formatv("  optimized, and {0:f2} times as fast as the original\n",
                  *gain);
  else
    os << "  optimized; "
       << (record.original.calls == 0 ? "no call has passed its guard"
                                      : "too few calls to compare its forms")
       << '\n';
  for (auto [test, count] : zip_equal(site.tests, record.failures))
    if (count != 0)
      os << "  failed in " << countCalls(count) << ": the test that "
         << printable(test.text) << '\n';
  printSizes(record, os);
  printValues(record, os);
}

Error dspc::printProfile(StringRef path, raw_ostream &os) {
  Expected<std::vector<Record>> records =
      readProfile(path, [](const Twine &message) {
        WithColor::warning(errs(), "dspc") << message << '\n';
      });
  if (!records)
    return records.takeError();
  // Of a function that has changed between runs, only the last form counts.
  std::map<std::pair<std::string, std::string>, std::string> hashes;
  for (const Record &record : *records)
    hashes[{record.site.file, record.site.function}] = record.site.hash;
  erase_if(*records, [&](const Record &record) {
    return record.site.hash != hashes[{record.site.file, record.site.function}];
  });
  size_t idle = std::erase_if(
      *records, [](const Record &record) { return record.calls == 0; });
  llvm::stable_sort(*records, [](const Record &one, const Record &other) {
    return one.nanoseconds > other.nanoseconds;
  });
  for (const Record &record : *records)
    print(record, os);
  if (idle != 0)
    os << idle << (idle == 1 ? " nest has" : " nests have") << " not run\n";
  return Error::success();
}
