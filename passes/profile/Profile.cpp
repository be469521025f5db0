//===- Profile.cpp - The file that a profile is kept in -------------------===//

#include "passes/profile/Profile.h"

#include "machines/TextFile.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <cmath>

using namespace llvm;
using namespace dspc;

static constexpr int64_t version = 1;
static constexpr size_t maxBytes = 256 << 20;
/// LLVM's parser recurses, and a record has four levels.
static constexpr int maxDepth = 16;
/// A value counts as repeated from this share of the calls on.
static constexpr double minShare = 0.2;
/// A form has run enough after these calls or this time.
static constexpr double enoughCalls = 16, enoughNanoseconds = 1e6;

static json::Value textOf(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

namespace dspc {
// NOLINTBEGIN(misc-use-internal-linkage): LLVM finds them by their arguments.
json::Value toJSON(const Spot &spot) {
  return json::Object{{"name", textOf(spot.name)},
                      {"line", spot.line},
                      {"column", spot.column}};
}

json::Value toJSON(const GuardTest &test) {
  return json::Object{{"text", textOf(test.text)}, {"final", test.isFinal}};
}

bool fromJSON(const json::Value &value, Spot &spot, json::Path path) {
  json::ObjectMapper in(value, path);
  return in && in.map("name", spot.name) && in.map("line", spot.line) &&
         in.map("column", spot.column) && isUInt<32>(spot.line);
}

bool fromJSON(const json::Value &value, GuardTest &test, json::Path path) {
  json::ObjectMapper in(value, path);
  return in && in.map("text", test.text) && in.map("final", test.isFinal);
}

bool fromJSON(const json::Value &value, Site &site, json::Path path) {
  json::ObjectMapper in(value, path);
  return in && in.map("file", site.file) && in.map("function", site.function) &&
         in.map("start", site.start) && in.map("hash", site.hash) &&
         in.map("loops", site.loops) && in.map("outermost", site.outermost) &&
         in.map("parameters", site.parameters) &&
         in.map("optimized", site.isOptimized) && in.map("tests", site.tests) &&
         in.map("left", site.whyLeft) && isUInt<32>(site.start) &&
         site.outermost >= 1 && site.outermost <= std::ssize(site.loops);
}
// NOLINTEND(misc-use-internal-linkage)
} // namespace dspc

std::string Site::describe() const {
  return formatv("{0}", json::Value(json::Object{{"file", textOf(file)},
                                                 {"function", textOf(function)},
                                                 {"start", start},
                                                 {"hash", hash},
                                                 {"loops", loops},
                                                 {"outermost", outermost},
                                                 {"parameters", parameters},
                                                 {"optimized", isOptimized},
                                                 {"tests", tests},
                                                 {"left", textOf(whyLeft)}}));
}

std::vector<std::pair<int64_t, double>> Record::Parameter::repeated() const {
  std::vector<std::pair<int64_t, double>> result;
  for (auto [value, count] : counts)
    if (count >= minShare * reads && reads > 0)
      result.emplace_back(value, std::min(count / reads, 1.0));
  llvm::stable_sort(result, [](const auto &one, const auto &other) {
    return one.second > other.second;
  });
  return result;
}

std::optional<double> Record::gain() const {
  for (const Form &form : {original, optimized})
    if (form.work == 0 || form.nanoseconds == 0 ||
        (form.calls < enoughCalls && form.nanoseconds < enoughNanoseconds))
      return std::nullopt;
  return original.nanoseconds / original.work /
         (optimized.nanoseconds / optimized.work);
}

namespace {
/// What one run has written for one site.
struct Line {
  using Row = std::vector<int64_t>;

  bool parse(StringRef text);
  void addTo(Record &record) const;

  Site site;
  int64_t calls = 0, nanoseconds = 0;
  Row failures, reads;
  std::vector<Row> forms, trips, values;
};
} // namespace

static bool isShallow(StringRef text) {
  int depth = 0;
  bool isQuoted = false;
  for (size_t at = 0; at < text.size() && depth <= maxDepth; ++at)
    if (text[at] == '\\')
      ++at;
    else if (text[at] == '"')
      isQuoted = !isQuoted;
    else if (!isQuoted)
      depth += int{text[at] == '[' || text[at] == '{'} -
               int{text[at] == ']' || text[at] == '}'};
  return depth <= maxDepth;
}

bool Line::parse(StringRef text) {
  std::optional<json::Value> value =
      isShallow(text) ? expectedToOptional(json::parse(text)) : std::nullopt;
  if (!value)
    return false;
  json::Path::Root root;
  json::ObjectMapper in(*value, root);
  int64_t given = 0;
  if (!in || !in.map("version", given) || given != version ||
      !in.map("nest", site) || !in.map("calls", calls) || calls < 0)
    return false;
  auto areCounts = [](ArrayRef<int64_t> row, size_t size) {
    return row.size() == size &&
           all_of(row, [](int64_t count) { return count >= 0; });
  };
  return calls == 0 ||
         (in.map("nanoseconds", nanoseconds) && in.map("forms", forms) &&
          in.map("failures", failures) && in.map("trips", trips) &&
          in.map("values", values) && in.map("reads", reads) &&
          nanoseconds >= 0 && areCounts(failures, site.tests.size()) &&
          areCounts(reads, site.parameters.size()) && forms.size() == 2 &&
          areCounts(forms[0], 3) && areCounts(forms[1], 3) &&
          all_of(trips,
                 [&](const Row &row) {
                   return areCounts(row, 4) &&
                          row[0] < std::ssize(site.loops) && row[2] != 0;
                 }) &&
          all_of(values, [&](const Row &row) {
            return row.size() == 3 && row[0] >= 0 &&
                   row[0] < std::ssize(site.parameters) && row[2] > 0;
          }));
}

void Line::addTo(Record &record) const {
  auto add = [](double &sum, int64_t more) {
    sum += static_cast<double>(more);
  };
  record.site = site;
  record.failures.resize(site.tests.size());
  record.trips.resize(site.loops.size());
  record.parameters.resize(site.parameters.size());
  add(record.calls, calls);
  add(record.nanoseconds, nanoseconds);
  for (auto [form, row] :
       zip(std::array{&record.original, &record.optimized}, forms)) {
    add(form->calls, row[0]);
    add(form->nanoseconds, row[1]);
    add(form->work, row[2]);
  }
  for (auto [sum, more] : zip(record.failures, failures))
    add(sum, more);
  for (const Row &row : trips) {
    Record::Trips &sum =
        record.trips[row[0]][static_cast<int>(Log2_64(row[3] / row[2] | 1))];
    add(sum.nanoseconds, row[1]);
    add(sum.entries, row[2]);
    add(sum.iterations, row[3]);
  }
  for (auto [parameter, more] : zip(record.parameters, reads))
    add(parameter.reads, more);
  for (const Row &row : values)
    add(record.parameters[row[0]].counts[row[1]], row[2]);
}

Expected<std::vector<Record>>
dspc::readProfile(StringRef path, function_ref<void(const Twine &)> warn) {
  Expected<std::string> bytes = readUpTo(path, maxBytes);
  if (!bytes)
    return createStringError("cannot read the profile '" + path +
                             "': " + toString(bytes.takeError()));
  if (bytes->size() > maxBytes)
    return createStringError("the profile '" + path + "' has more than " +
                             Twine(maxBytes >> 20) + " MiB; record fewer runs");
  StringRef text = *bytes;
  text.consume_front(byteOrderMark);

  std::map<std::string, std::pair<size_t, Record>> sums;
  size_t number = 0, damaged = 0, firstDamaged = 0;
  for (StringRef each : split(text, '\n')) {
    ++number;
    if (each.trim().empty())
      continue;
    if (Line line; line.parse(each)) {
      auto &[last, record] = sums[line.site.describe()];
      last = number;
      line.addTo(record);
    } else if (damaged++ == 0) {
      firstDamaged = number;
    }
  }
  if (damaged != 0)
    warn(path + ":" + Twine(firstDamaged) +
         ": this line of the profile is damaged, or not of version " +
         Twine(version) +
         (damaged == 1 ? ", and is ignored"
                       : "; it and " + std::to_string(damaged - 1) +
                             " more are ignored"));
  else if (sums.empty())
    warn(path + ": the profile is empty");

  std::map<size_t, Record> ordered;
  for (auto &entry : make_second_range(sums))
    ordered.insert(std::move(entry));
  std::vector<Record> records;
  for (Record &record : make_second_range(ordered))
    records.push_back(std::move(record));
  return records;
}
