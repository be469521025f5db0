//===- Timeline.cpp - A run as a Chrome trace, of bounded size ------------===//

#include "timing/sim/Timeline.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace dspc;
using namespace dspc::sim;

static constexpr size_t maxSlices = 100'000;

Timeline::Timeline(const Machine &machine)
    : activities(machine.cores), transfers(machine.dma ? machine.cores : 0),
      slicesPerTrack(maxSlices / (activities.size() + transfers.size() + 1)) {}

void Timeline::Track::append(const Slice &slice) {
  if (slices.empty() || slice.end - slices.back().begin > grain)
    return slices.push_back(slice);
  Slice &last = slices.back();
  last.end = slice.end;
  last.count += slice.count;
  last.bytes += slice.bytes;
  for (auto [sum, part] : zip_equal(last.cycles, slice.cycles))
    sum += part;
}

void Timeline::add(Track &track, const Slice &slice) const {
  track.append(slice);
  while (track.slices.size() > slicesPerTrack) {
    track.grain = std::max<uint64_t>(2 * track.grain, 16);
    for (const Slice &old : std::exchange(track.slices, {}))
      track.append(old);
  }
}

void Timeline::addActivity(unsigned core, Activity activity, uint64_t begin,
                           uint64_t end) {
  std::vector<Slice> &slices = activities[core].slices;
  unsigned index = to_underlying(activity);
  // A wait of no cycles does not cut a slice in two.
  if (!slices.empty() && slices.back().count == 1 &&
      slices.back().cycles[index]) {
    slices.back().cycles[index] += end - begin;
    slices.back().end = end;
    return;
  }
  Slice slice = {.begin = begin, .end = end};
  slice.cycles[index] = end - begin;
  add(activities[core], slice);
}

void Timeline::addTransfer(unsigned core, const Transfer &transfer,
                           uint64_t end) {
  Track &track = transfers[core];
  // Slices of a track must not overlap, so time in the queue is left out.
  uint64_t free = track.slices.empty() ? 0 : track.slices.back().end;
  add(track, {.begin = std::max(transfer.started, free),
              .end = end,
              .bytes = transfer.bytes(),
              .source = transfer.source,
              .target = transfer.target,
              .started = transfer.started});
}

void Timeline::addCall(uint64_t begin, uint64_t end) {
  add(calls, {.begin = begin, .end = end});
}

void Timeline::print(const Messages &messages, StringRef measured,
                     raw_ostream &os) const {
  json::OStream json(os);
  unsigned tracks = 0;
  auto printEvent = [&](StringRef phase, StringRef name, json::Object args,
                        const Slice *slice) {
    json.object([&] {
      json.attribute("ph", phase);
      json.attribute("name", json::fixUTF8(name));
      json.attribute("pid", 1);
      json.attribute("tid", tracks);
      if (slice) {
        json.attribute("ts", slice->begin);
        json.attribute("dur", slice->end - slice->begin);
      }
      json.attribute("args", std::move(args));
    });
  };
  // `describe` fills in a slice's details, and returns its name.
  auto printTrack = [&](const std::string &name, const Track &track,
                        auto describe) {
    ++tracks;
    printEvent("M", "thread_name", json::Object{{"name", name}}, nullptr);
    for (const Slice &slice : track.slices) {
      json::Object args;
      std::string title = describe(slice, args);
      printEvent("X", title, std::move(args), &slice);
    }
  };

  auto describeCall = [&](const Slice &slice, json::Object &args) {
    args["calls"] = slice.count;
    return measured.str();
  };
  auto describeActivity = [](const Slice &slice, json::Object &args) {
    for (auto [name, cycles] : zip_equal(activityNames, slice.cycles))
      if (cycles)
        args[name] = cycles;
    return activityNames[max_element(slice.cycles) - slice.cycles.begin()]
        .str();
  };
  auto describeTransfer = [&](const Slice &slice,
                              json::Object &args) -> std::string {
    args["bytes"] = slice.bytes;
    if (slice.count > 1) {
      args["transfers"] = slice.count;
      return "transfers";
    }
    args["started"] = slice.started;
    args["from"] = json::fixUTF8(messages.describeData(slice.source));
    args["to"] = json::fixUTF8(messages.describeData(slice.target));
    return messages.nameOfData(slice.source) + " to " +
           messages.nameOfData(slice.target);
  };

  json.object([&] {
    json.attributeArray("traceEvents", [&] {
      printEvent("M", "process_name",
                 json::Object{{"name", json::fixUTF8(messages.machine.name)}},
                 nullptr);
      if (!measured.empty())
        printTrack("measured", calls, describeCall);
      for (size_t core = 0; core < activities.size(); ++core) {
        printTrack(formatv("core {0}", core), activities[core],
                   describeActivity);
        if (!transfers.empty())
          printTrack(formatv("core {0} DMA", core), transfers[core],
                     describeTransfer);
      }
    });
  });
  os << '\n';
}
