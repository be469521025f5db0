//===- Journal.cpp - What the jobs leave for --report ---------------------===//

#include "tools/report/Journal.h"

#include "tools/Output.h"
#include "tools/driver/ChainedHandler.h"

#include "clang/Basic/SourceManager.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/LineIterator.h"

#include <set>

using namespace llvm;

namespace dspc {

namespace {
class Listener : public ChainedHandler {
public:
  Listener(Journal &journal, LLVMContext &context)
      : ChainedHandler(context), journal(journal) {}

  bool isMissedOptRemarkEnabled(StringRef pass) const override {
    return pass == "dspc" || next->isMissedOptRemarkEnabled(pass);
  }
  bool isPassedOptRemarkEnabled(StringRef pass) const override {
    return pass == "dspc" || next->isPassedOptRemarkEnabled(pass);
  }
  bool isAnyRemarkEnabled() const override { return true; }

  bool handleDiagnostics(const DiagnosticInfo &info) override {
    const auto *remark = dyn_cast<DiagnosticInfoIROptimization>(&info);
    if (!remark || remark->getPassName() != "dspc" || remark->isAnalysis())
      return next->handleDiagnostics(info);
    if (remark->isLocationAvailable())
      journal.remarks.push_back(
          {json::fixUTF8(remark->getLocation().getRelativePath()),
           remark->getLocation().getLine(), remark->isMissed(),
           json::fixUTF8(remark->getMsg())});
    bool isWanted = remark->isMissed() ? next->isMissedOptRemarkEnabled("dspc")
                                       : next->isPassedOptRemarkEnabled("dspc");
    return !isWanted || next->handleDiagnostics(info);
  }

private:
  Journal &journal;
};
} // namespace

void Journal::listenTo(LLVMContext &context) {
  context.setDiagnosticHandler(std::make_unique<Listener>(*this, context));
}

void Journal::addSources(const clang::SourceManager &files,
                         const ScopReport &loops) {
  std::set<std::string> names;
  for (const Remark &remark : remarks)
    names.insert(remark.file);
  for (const ReportEntry &loop : loops.loops())
    names.insert(json::fixUTF8(loop.verdict.file));

  for (unsigned index : seq(files.local_sloc_entry_size())) {
    const clang::SrcMgr::SLocEntry &entry = files.getLocalSLocEntry(index);
    if (!entry.isFile())
      continue;
    const clang::SrcMgr::ContentCache &file = entry.getFile().getContentCache();
    std::optional<StringRef> text = file.getBufferDataIfLoaded();
    if (!text)
      continue;
    std::string path = json::fixUTF8(entry.getFile().getName());
    // Debug info leaves out the folders shared with the working directory.
    auto name = names.find(path);
    if (name == names.end())
      name = find_if(names, [&](const std::string &some) {
        return path.ends_with("/" + some);
      });
    if (name != names.end())
      sources.try_emplace(*name, json::fixUTF8(*text));
    else if (&entry == &files.getSLocEntry(files.getMainFileID()))
      sources.try_emplace(path, json::fixUTF8(*text));
  }
}

static json::Value toJSON(const Journal::Remark &remark) {
  return json::Object{{"file", remark.file},
                      {"line", remark.line},
                      {"missed", remark.isMissed},
                      {"text", remark.text}};
}

static bool fromJSON(const json::Value &value, Journal::Remark &remark,
                     json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("file", remark.file) &&
         fields.map("line", remark.line) &&
         fields.map("missed", remark.isMissed) &&
         fields.map("text", remark.text);
}

static bool fromJSON(const json::Value &value, Journal &journal,
                     json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("remarks", journal.remarks) &&
         fields.map("sources", journal.sources);
}

Error Journal::appendTo(StringRef path) const {
  json::Object texts;
  for (const auto &[name, text] : sources)
    texts[name] = text;
  json::Value entry =
      json::Object{{"remarks", remarks}, {"sources", std::move(texts)}};
  return appendToFile(path, [&](raw_ostream &os) { os << entry << '\n'; });
}

Error Journal::read(StringRef path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
  if (!file)
    return createFileError(path, file.getError());
  for (line_iterator line(**file); !line.is_at_end(); ++line) {
    Expected<Journal> part = json::parse<Journal>(*line);
    if (!part)
      return createFileError(path, part.takeError());
    append_range(remarks, part->remarks);
    sources.merge(part->sources);
  }
  return Error::success();
}

} // namespace dspc
