//===- Fault.h - Mistakes that a test can plant in new loops --------------===//

#ifndef DSPC_PASSES_SCHEDULE_FAULT_H
#define DSPC_PASSES_SCHEDULE_FAULT_H

#include <cstdint>

namespace dspc {

enum class Fault : std::uint8_t { None, Bound, Order, Threads };

} // namespace dspc

#endif
