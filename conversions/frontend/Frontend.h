//===- Frontend.h - What dspc adds to clang's front end -------------------===//

#ifndef DSPC_CONVERSIONS_FRONTEND_FRONTEND_H
#define DSPC_CONVERSIONS_FRONTEND_FRONTEND_H

namespace dspc {

class SourceNames;

/// Makes clang's front end in this process know `#pragma dspc off` and the
/// attribute `dspc_off`. While the object lives, the front end also fills
/// `names`, unless that is null, and with `readsFlowFacts` knows their pragmas.
class FrontendExtensions {
public:
  FrontendExtensions(SourceNames *names, bool readsFlowFacts);
  ~FrontendExtensions();

  FrontendExtensions(const FrontendExtensions &) = delete;
  FrontendExtensions &operator=(const FrontendExtensions &) = delete;
};

} // namespace dspc

#endif
