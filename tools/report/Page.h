//===- Page.h - The annotated source that --report writes -----------------===//

#ifndef DSPC_TOOLS_REPORT_PAGE_H
#define DSPC_TOOLS_REPORT_PAGE_H

#include "tools/report/Journal.h"

namespace dspc {

/// Writes one HTML page that needs no other file and runs no script. From its
/// `<style>` on, it can also stand inside another page.
llvm::Error writePage(const ScopReport &report, const Journal &journal,
                      llvm::StringRef path);

} // namespace dspc

#endif
