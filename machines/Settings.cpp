//===- Settings.cpp - The keys and values of a machine file ---------------===//

#include "machines/Settings.h"
#include "machines/TextFile.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

using namespace llvm;
using namespace dspc;

static std::string lowerText(yaml::ScalarNode &node) {
  SmallString<32> storage;
  return node.getValue(storage).trim().lower();
}

Settings::Settings(StringRef name, StringRef text,
                   ArrayRef<StringLiteral> known)
    : name(name), known(known) {
  if (text.contains('\0')) {
    reject(1, "this is not UTF-8 text; if it is UTF-16, save it as UTF-8");
    return;
  }
  text.consume_front(byteOrderMark);
  // These look right in an editor, and the parser's errors do not name them.
  size_t depth = 0;
  for (auto [index, whole] : enumerate(to_vector(split(text, '\n')))) {
    StringRef line = whole.split('#').first.rtrim();
    if (line.contains("\xC2\xA0"))
      reject(index + 1, "this line has a no-break space; type a plain one");
    if (line.take_while(isSpace).contains('\t') && depth == 0)
      reject(index + 1, "this line is indented with a tab; YAML needs spaces");
    depth += line.count('{') - line.count('}');
  }
  SourceMgr sources;
  sources.setDiagHandler(
      [](const SMDiagnostic &diagnostic, void *self) {
        static_cast<Settings *>(self)->reject(
            diagnostic.getLineNo(), "invalid YAML: " + diagnostic.getMessage());
      },
      this);
  yaml::Stream stream(text, sources);
  yaml::document_iterator document = stream.begin();
  read(document->getRoot(), "", sources);
  while (!failed() && ++document != stream.end())
    if (!isa_and_present<yaml::NullNode>(document->getRoot()))
      reject(1, "the file has more than one YAML document");
}

void Settings::read(yaml::Node *node, const std::string &group,
                    SourceMgr &sources) {
  if (!node)
    reject(1, "invalid YAML");
  if (failed() || isa<yaml::NullNode>(node))
    return;
  std::string prefix = group.empty() ? "" : group + ".";
  SmallSetVector<StringRef, 16> choices;
  for (StringRef key : known)
    if (key.consume_front(prefix))
      choices.insert(key.split('.').first);
  auto lineOf = [&](yaml::Node *at) {
    return sources.FindLineNumber(at->getSourceRange().Start);
  };
  auto *mapping = dyn_cast<yaml::MappingNode>(node);
  if (!mapping)
    return reject(
        lineOf(node),
        (group.empty() ? "a machine file" : "'" + group + "'") +
            " holds 'key: value' pairs, with the keys: " + join(choices, ", "));

  for (yaml::KeyValueNode &pair : *mapping) {
    auto *keyNode = dyn_cast_if_present<yaml::ScalarNode>(pair.getKey());
    if (!keyNode)
      return reject(lineOf(&pair), "expected a key");
    std::string word = lowerText(*keyNode), key = prefix + word;
    unsigned line = lineOf(keyNode);
    if (!choices.contains(word))
      return reject(line, "unknown key '" + key +
                              "'; the keys here are: " + join(choices, ", "));
    auto [entry, isNew] = entries.try_emplace(key, Entry{"", line});
    if (!isNew)
      return reject(line, "'" + key + "' is already set on line " +
                              Twine(entry->second.line));
    yaml::Node *value = pair.getValue();
    if (!is_contained(known, key))
      read(value, key, sources);
    else if (auto *scalar = dyn_cast_if_present<yaml::ScalarNode>(value))
      entry->second.value = lowerText(*scalar);
    else
      reject(line, "'" + key + "' needs one value");
    // Moving on would skip, by recursion, whatever is nested in the value.
    if (failed())
      return;
  }
}

void Settings::reject(unsigned line, const Twine &why) {
  if (!failed())
    problem = (name + ":" + Twine(line) + ": " + why).str();
}

void Settings::reject(StringRef key, const Twine &why) {
  auto found = entries.find(has(key) ? key : key.rsplit('.').first);
  reject(found == entries.end() ? 1 : found->second.line, why);
}

Error Settings::takeError() const {
  return failed() ? createStringError(problem) : Error::success();
}

std::string Settings::word(StringRef key) {
  if (!has(key))
    reject(key, "'" + key + "' is missing");
  return entries.lookup(key).value;
}

uint64_t Settings::number(StringRef key, uint64_t min, uint64_t max,
                          std::optional<uint64_t> fallback) {
  if (fallback && !has(key))
    return *fallback;
  std::string written = word(key);
  StringRef digits = written;
  unsigned shift = digits.consume_back("k")   ? 10
                   : digits.consume_back("m") ? 20
                   : digits.consume_back("g") ? 30
                                              : 0;
  // A leading zero does not mean octal here.
  unsigned radix = digits.consume_front("0x") ? 16 : 10;
  uint64_t value = 0;
  if (!digits.rtrim().getAsInteger(radix, value) && value <= max >> shift &&
      value << shift >= min)
    return value << shift;
  reject(key, formatv("'{0}' is '{1}'; it must be a whole number from {2} to "
                      "{3}",
                      key, written, min, max));
  return min;
}

double Settings::fraction(StringRef key, double min, double max) {
  std::string written = word(key);
  double value = 0;
  if (to_float(written, value) && value >= min && value <= max)
    return value;
  reject(key, formatv("'{0}' is '{1}'; it must be a number from {2} to {3:f0}",
                      key, written, min, max));
  return min;
}

bool Settings::flag(StringRef key, bool fallback) {
  if (!has(key))
    return fallback;
  std::optional<bool> value = yaml::parseBool(word(key));
  if (!value)
    reject(key,
           "'" + key + "' is '" + word(key) + "'; it must be true or false");
  return value.value_or(fallback);
}
