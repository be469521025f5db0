//===- Places.h - Which loop of the source a loop of the binary is --------===//

#ifndef DSPC_TIMING_WCET_PLACES_H
#define DSPC_TIMING_WCET_PLACES_H

#include "timing/wcet/Routine.h"

namespace dspc::wcet {

/// Sets the `place`, `isAsInSource` and `sharesLine` of each loop.
void placeLoops(Routine &routine, const Subject &subject);

} // namespace dspc::wcet

#endif
