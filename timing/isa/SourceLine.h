//===- SourceLine.h - A place in a text file ------------------------------===//

#ifndef DSPC_TIMING_ISA_SOURCELINE_H
#define DSPC_TIMING_ISA_SOURCELINE_H

#include <string>

namespace dspc::isa {

struct SourceLine {
  std::string file;
  /// 0 if the place is not known.
  unsigned line = 0;
};

} // namespace dspc::isa

#endif
