//===- Help.cpp - What --help and --version print -------------------------===//

#include "tools/Help.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

void dspc::hideInheritedOptions() {
  for (auto &[name, option] : cl::getRegisteredOptions())
    if (option->getOptionHiddenFlag() == cl::NotHidden && name != "help" &&
        name != "version")
      option->setHiddenFlag(cl::Hidden);
}

void dspc::describeTool(StringLiteral name, StringLiteral example) {
  // LLVM keeps only a reference.
  static std::string text;
  text = "\nEXAMPLE:\n";
  for (StringRef line : split(example, '\n'))
    text += ("  " + line + "\n").str();
  cl::extrahelp registered(text);
  cl::SetVersionPrinter([name](raw_ostream &os) {
    os << name << " version " DSPC_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
  });
}
