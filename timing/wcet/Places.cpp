//===- Places.cpp - Which loop of the source a loop of the binary is ------===//

#include "timing/wcet/Places.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace dspc::isa;

namespace dspc::wcet {

using SourceLoop = FlowFacts::SourceLoop;

/// The branch that ends a loop has the line of its `for` or `while`.
/// Returns whether such a branch has a line.
static bool findPlace(const Routine &routine, const Subject &subject,
                      Routine::Loop &loop) {
  std::optional<std::pair<int, SourceLine>> best;
  for (unsigned position = loop.header; position < loop.end; ++position) {
    const Routine::Block &block = routine.blocks[position];
    SourceLine place = subject.program.sourceLine(block.last().address);
    if (place.line == 0)
      continue;
    bool repeats = block.next == loop.header ||
                   is_contained(block.targets, loop.header),
         leaves = block.code->exit == Exit::Branch &&
                  (!loop.contains(block.next) ||
                   !all_of(block.targets,
                           [&](unsigned to) { return loop.contains(to); })),
         isOwn = &routine.loops[block.loop] == &loop;
    int rank = 4 * isOwn + (repeats && leaves ? 3 : leaves ? 2 : repeats);
    if (!best || rank > best->first ||
        (rank == best->first && place.line < best->second.line))
      best = {rank, place};
  }
  loop.place = best ? best->second : SourceLine();
  return !best || best->first > 4;
}

/// The lines of the branches that decide to go round again.
static SmallVector<SourceLine, 2> findRepeats(const Routine &routine,
                                              const Subject &subject,
                                              const Routine::Loop &loop) {
  auto onlyLeadsOn = [](const Routine::Block &block) {
    return all_of(block.code->instructions, [](const Instruction &inst) {
      return (inst.op == Op::Jal && inst.rd == 0) ||
             inst.copiedRegister() != 0 ||
             (inst.op == Op::Addi && inst.rs1 == 0);
    });
  };
  SmallVector<SourceLine, 2> lines;
  SmallSetVector<unsigned, 4> goals;
  goals.insert(loop.header);
  for (size_t i = 0; i < goals.size(); ++i)
    for (unsigned position = loop.header; position < loop.end; ++position) {
      const Routine::Block &block = routine.blocks[position];
      if (block.next != goals[i] && !is_contained(block.targets, goals[i]))
        continue;
      if (onlyLeadsOn(block))
        goals.insert(position);
      else
        lines.push_back(subject.program.sourceLine(block.last().address));
    }
  return lines;
}

/// Whether `holds` is true of the loops that some compile has seen in `file`.
static bool anyLoopsIn(const Subject &subject, const SourceLine &place,
                       function_ref<bool(ArrayRef<SourceLoop>)> holds) {
  return any_of(subject.facts.sourceLoops, [&](const auto &file) {
    return isSameLine({file.first, place.line}, place) && holds(file.second);
  });
}

/// Where an inner loop starts an outer one, compilers make one loop of both.
/// That repeats from within the inner one, and from outside it.
static bool isMerged(const Subject &subject, ArrayRef<SourceLine> repeats,
                     bool isCompiled) {
  auto isInLoopWithout = [&](const SourceLine &place, const SourceLine *other) {
    bool mayHold = other && isSameLine({other->file, place.line}, place);
    return anyLoopsIn(subject, place, [&](ArrayRef<SourceLoop> loops) {
      return any_of(loops, [&](const SourceLoop &loop) {
        return loop.contains(place.line) &&
               !(mayHold && loop.contains(other->line));
      });
    });
  };
  for (const SourceLine &inner : repeats)
    for (const SourceLine &outer : repeats)
      if (inner.line != 0 && outer.line != 0 && !isSameLine(inner, outer) &&
          (!isCompiled ||
           (isInLoopWithout(inner, &outer) && isInLoopWithout(outer, nullptr))))
        return true;
  return false;
}

void placeLoops(Routine &routine, const Subject &subject) {
  // A loop of dspc's own has lines only in its body.
  for (Routine::Loop &loop : routine.loops)
    loop.isAsInSource = findPlace(routine, subject, loop);
  for (Routine::Loop &loop : routine.loops) {
    const isa::Symbol *function =
        subject.program.functionAt(routine.blocks[loop.header].address());
    bool isCompiled =
        function && subject.notes.says(function->address, "compiled");
    auto isHere = [&](const SourceLoop &some) {
      return some.first == loop.place.line || some.test == loop.place.line;
    };
    // Without the source's loops, the copies of one look like several.
    loop.sharesLine =
        isCompiled ? anyLoopsIn(subject, loop.place,
                                [&](ArrayRef<SourceLoop> loops) {
                                  return count_if(loops, isHere) > 1;
                                })
                   : count_if(routine.loops, [&](const Routine::Loop &other) {
                       return isSameLine(other.place, loop.place);
                     }) > 1;
    SmallVector<SourceLine, 2> repeats = findRepeats(routine, subject, loop);
    loop.isAsInSource = (loop.isAsInSource || !isCompiled) &&
                        !isMerged(subject, repeats, isCompiled) &&
                        !(isCompiled && loop.sharesLine && repeats.size() > 1);
  }
}

} // namespace dspc::wcet
