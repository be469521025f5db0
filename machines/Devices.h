//===- Devices.h - The registers of the simulated chip --------------------===//
//
// Each core sees its own, in the last bytes of the address space, where one
// instruction reaches them from x0. Each is as wide as a pointer.
//
//===----------------------------------------------------------------------===//

#ifndef DSPC_MACHINES_DEVICES_H
#define DSPC_MACHINES_DEVICES_H

#include <cstdint>

namespace dspc {

/// By address, as a signed number.
enum class Device : std::int16_t {
  DmaSource = -128,
  DmaTarget = -120,
  DmaRows = -112,
  DmaSourcePitch = -104,
  DmaTargetPitch = -96,
  /// A store of a byte count starts a transfer of one row. While all channels
  /// are busy, the store waits.
  DmaStart = -88,
  /// The same for `DmaRows` rows of that many bytes.
  DmaStart2d = -80,
  /// Reads as the number of transfers that this core has started.
  DmaStarted = -72,
  /// Reads as the number of the latest transfer that is complete, along with
  /// all before it.
  DmaDone = -64,
  /// A store of a core's number ends that core's `wfi`, or its next one.
  Wake = -56
};

} // namespace dspc

#endif
