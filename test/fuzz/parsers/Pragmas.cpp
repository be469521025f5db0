//===- Pragmas.cpp - Fuzz the pragmas that dspc adds to C -----------------===//

#include "conversions/frontend/Frontend.h"
#include "test/fuzz/parsers/Support.h"

#include "clang/CodeGen/CodeGenAction.h"
#include "clang/Tooling/Tooling.h"

using namespace llvm;

static constexpr StringLiteral pragmas[] = {"dspc", "loopbound", "marker",
                                            "flowrestriction", "entrypoint"};
static constexpr StringLiteral code[] = {"void f(int n, int *a) {",
                                         "for (int i = 0; i < n; i++)",
                                         "{",
                                         "while (a[i])",
                                         "a[i]--;",
                                         "}",
                                         "f(n - 1, a);",
                                         "}",
                                         "int x;"};

/// Line k of the input stands before piece k of the code, if it starts like one
/// of our pragmas. Each is a string, so that it cannot reach into the code.
void parse(StringRef input) {
  std::string text;
  for (StringRef piece : code) {
    StringRef line;
    std::tie(line, input) = input.split('\n');
    if (is_contained(pragmas, line.split(' ').first) &&
        line.find_first_of(StringRef("\"\\\r\0_", 5)) == StringRef::npos)
      text += ("_Pragma(\"" + line + "\")\n").str();
    text += (piece + "\n").str();
  }
  dspc::FrontendExtensions extensions(nullptr, /*readsFlowFacts=*/true);
  clang::tooling::runToolOnCodeWithArgs(
      std::make_unique<clang::EmitLLVMOnlyAction>(), text,
      {"--target=riscv32", "-gline-tables-only", "-w",
       "-fno-caret-diagnostics"},
      "input.c");
}
