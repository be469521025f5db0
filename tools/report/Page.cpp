//===- Page.cpp - The annotated source that --report writes ---------------===//

#include "tools/report/Page.h"

#include "tools/Output.h"

#include "clang/Basic/IdentifierTable.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace dspc;

static constexpr std::pair<StringLiteral, StringLiteral> styleSheets[] = {
#include "tools/report/Styles.inc"
};

namespace {
/// What is said of one line.
struct Notes {
  std::vector<const ReportEntry *> loops;
  std::vector<Journal::Remark> remarks;
};

struct File {
  /// Missing where the input was LLVM IR.
  const std::string *text = nullptr;
  std::map<unsigned, Notes> notes;
};
} // namespace

static std::string escaped(StringRef text) {
  std::string result;
  raw_string_ostream os(result);
  printHTMLEscaped(json::fixUTF8(text), os);
  return result;
}

static std::string tag(StringRef style, StringRef text) {
  return formatv("<span class=\"tag {0}\">{1}</span> ", style, text);
}

/// The lines of `text`, as HTML.
static std::vector<std::string> highlight(const std::string &text) {
  std::vector<std::string> lines(1);
  const char *done = text.data(), *end = done + text.size();
  auto addUpTo = [&](const char *stop, StringRef style) {
    while (done < stop) {
      StringRef rest(done, stop - done);
      StringRef part = rest.take_front(rest.find_first_of("\r\n"));
      lines.back() += style.empty() ? escaped(part)
                                    : formatv("<span class={0}>{1}</span>",
                                              style, escaped(part));
      done += part.size();
      if (done < stop) {
        done += StringRef(done, end - done).starts_with("\r\n") ? 2 : 1;
        lines.emplace_back();
      }
    }
  };

  clang::LangOptions language;
  language.C99 = language.C11 = language.LineComment = true;
  clang::IdentifierTable words(language);
  clang::Lexer lexer({}, language, done, done, end);
  lexer.SetCommentRetentionState(true);
  for (clang::Token token;
       lexer.LexFromRawLexer(token), token.isNot(clang::tok::eof);) {
    bool isKeyword = token.is(clang::tok::raw_identifier) &&
                     words.get(token.getRawIdentifier()).getTokenID() !=
                         clang::tok::identifier;
    StringRef style = isKeyword                       ? "keyword"
                      : token.isLiteral()             ? "literal"
                      : token.is(clang::tok::comment) ? "comment"
                                                      : "";
    if (style.empty())
      continue;
    addUpTo(lexer.getBufferLocation() - token.getLength(), "");
    addUpTo(lexer.getBufferLocation(), style);
  }
  addUpTo(end, "");
  if (lines.back().empty())
    lines.pop_back();
  return lines;
}

static void printNotes(const Notes &notes, raw_ostream &os) {
  os << "<div class=notes>";
  std::vector<StringRef> reasons;
  for (const ReportEntry *loop : notes.loops) {
    const Verdict &verdict = loop->verdict;
    os << "<div>" << tag(nameOf(verdict.status), nameOf(verdict.status));
    if (verdict.versioned && verdict.status != Status::Rejected)
      os << tag("", "checked at run time");
    os << tag("", loop->polly ? "Polly models it" : "Polly rejects it")
       << "</div>";
    for (const Reason &reason : verdict.reasons) {
      os << "<div class=missed>" << escaped(reason.text) << "</div>";
      reasons.push_back(reason.text);
    }
  }
  for (const Journal::Remark &remark : notes.remarks)
    if (none_of(reasons,
                [&](StringRef said) { return remark.text.ends_with(said); }))
      os << formatv("<div class={0}>{1}</div>",
                    remark.isMissed ? "missed" : "done", escaped(remark.text));
  os << "</div>\n";
}

static void printFile(size_t number, StringRef name, const File &file,
                      raw_ostream &os) {
  os << "<h2>" << escaped(name.empty() ? "(no file)" : name) << "</h2>\n";
  std::vector<std::string> links;
  for (const auto &[line, notes] : file.notes)
    for (const ReportEntry *loop : notes.loops)
      links.push_back(
          formatv("<a class=\"tag {0}\" href=\"#f{1}-{2}\">{3}:{2}</a>",
                  nameOf(loop->verdict.status), number, line,
                  escaped(loop->verdict.function)));
  std::map<unsigned, std::string> lines;
  if (file.text)
    for (auto [index, line] : enumerate(highlight(*file.text)))
      lines[index + 1] = line;
  // A file that fits on the screen needs no index.
  if (lines.size() > 50)
    os << "<p>" << join(links, " ") << "</p>\n";
  for (unsigned line : make_first_range(file.notes))
    lines.try_emplace(line);

  os << "<div class=file>\n";
  for (const auto &[line, code] : lines) {
    auto notes = file.notes.find(line);
    bool hasNotes = notes != file.notes.end();
    StringRef status = hasNotes && !notes->second.loops.empty()
                           ? nameOf(notes->second.loops[0]->verdict.status)
                           : "";
    os << formatv("<div class=\"line {0}\" id=f{1}-{2}><i>{2}</i>"
                  "<span>{3}</span></div>\n",
                  status, number, line, code);
    if (hasNotes)
      printNotes(notes->second, os);
  }
  os << "</div>\n";
}

static void printSummary(ArrayRef<ReportEntry> loops, raw_ostream &os) {
  os << "<p>" << loops.size() << (loops.size() == 1 ? " loop: " : " loops: ");
  for (Status status : {Status::Exact, Status::Approximated, Status::Rejected})
    os << tag(nameOf(status), formatv("{0} {1}",
                                      count_if(loops,
                                               [&](const ReportEntry &loop) {
                                                 return loop.verdict.status ==
                                                        status;
                                               }),
                                      nameOf(status))
                                  .str());
  os << "Polly models " << count_if(loops, std::mem_fn(&ReportEntry::polly))
     << R"(.</p>
<details><summary>What the marks mean</summary>
<p>A loop is <b>exact</b> if dspc's polyhedral model holds just its iterations
and accesses, <b>approximated</b> if the model allows for more, and
<b>rejected</b> if there is no model. Where a check at run time fails, the
original loop runs.</p>
<p><span class=done>What dspc did.</span>
<span class=missed>What it did not do, and why.</span></p></details>
)";
}

Error dspc::writePage(const ScopReport &report, const Journal &journal,
                      StringRef path) {
  std::vector<ReportEntry> loops = report.loops();
  std::map<std::string, File> files;
  for (const auto &[name, text] : journal.sources)
    files[name].text = &text;
  for (const ReportEntry &loop : loops)
    files[loop.verdict.file].notes[loop.verdict.line].loops.push_back(&loop);
  for (const Journal::Remark &remark : journal.remarks) {
    // Clones and inlined copies repeat a remark.
    auto &said = files[remark.file].notes[remark.line].remarks;
    if (!is_contained(said, remark))
      said.push_back(remark);
  }

  return writeFile(path, [&](raw_ostream &os) {
    os << "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
          "<meta name=viewport content=\"width=device-width\">\n<title>dspc: "
       << escaped(join(make_first_range(files), ", ")) << "</title>\n<style>\n"
       << styleSheets[0].second << "</style>\n<div class=dspc>\n";
    printSummary(loops, os);
    for (auto [number, file] : enumerate(files))
      printFile(number, file.first, file.second, os);
    os << "</div>\n";
  });
}
