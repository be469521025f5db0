//===- Places.cpp - Which loop of the source a loop of the binary is ------===//

#include "timing/wcet/Places.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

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

static std::optional<Notes::Latch> findLatch(const Routine &routine,
                                             const Subject &subject,
                                             const Routine::Loop &loop) {
  std::optional<Notes::Latch> outermost;
  for (unsigned position = loop.header; position < loop.end; ++position)
    if (const Routine::Block &block = routine.blocks[position];
        &routine.loops[block.loop] == &loop)
      for (const Instruction &inst : block.code->instructions)
        if (std::optional<Notes::Latch> latch =
                subject.notes.latchAt(inst.address);
            latch && (!outermost ||
                      std::pair(latch->calls.size(), latch->line) <
                          std::pair(outermost->calls.size(), outermost->line)))
          outermost = latch;
  return outermost;
}

/// A branch may have the line of a statement, or of an inner loop that is gone.
static void correctPlace(const Subject &subject, Notes::Latch latch,
                         Routine::Loop &loop) {
  loop.calls = latch.calls;
  unsigned line = loop.place.line;
  loop.isAsInSource =
      anyLoopsIn(subject, loop.place, [&](ArrayRef<SourceLoop> loops) {
        const SourceLoop *own = find_if(loops, [&](const SourceLoop &some) {
          return some.first == latch.line;
        });
        if (own == loops.end())
          return false;
        loop.place.line = own->test;
        if (own->contains(line) && none_of(loops, [&](const SourceLoop &inner) {
              return inner.first > own->first && inner.contains(line);
            }))
          loop.branchLine = line;
        return true;
      });
}

/// Whether one pass through the loop around both can run `from` and then `to`.
static bool leadsTo(const Routine &routine, const Routine::Loop &from,
                    const Routine::Loop &to) {
  SmallSetVector<unsigned, 16> reached;
  reached.insert(from.header);
  for (size_t i = 0; i < reached.size(); ++i) {
    const Routine::Block &block = routine.blocks[reached[i]];
    for (unsigned next :
         concat<const unsigned>(block.targets, ArrayRef(block.next)))
      if (next > reached[i] && next <= to.header)
        reached.insert(next);
  }
  return from.end <= to.header && reached.contains(to.header);
}

/// Whether `loop` is one of the copies of `inner` that unrolling `outer`
/// leaves: they follow each other, and hold no other code of `outer`.
static bool isUnrolledCopy(const Routine &routine, const Subject &subject,
                           const Routine::Loop &loop, SourceLoop inner,
                           SourceLoop outer) {
  for (unsigned position = loop.header; position < loop.end; ++position)
    if (SourceLine place =
            subject.program.sourceLine(routine.blocks[position].last().address);
        place.file == loop.place.file && outer.contains(place.line) &&
        !inner.contains(place.line))
      return false;
  return any_of(routine.loops, [&](const Routine::Loop &other) {
    return other.parent == loop.parent && other.calls == loop.calls &&
           isSameLine(other.place, loop.place) &&
           (leadsTo(routine, loop, other) || leadsTo(routine, other, loop));
  });
}

/// Whether `loop` may be one around the source's loop at its line. When LLVM
/// writes an inner loop out, the outer one can be left with its line and note.
static bool mayBeOuter(const Routine &routine, const Subject &subject,
                       const Routine::Loop &loop) {
  unsigned line = loop.place.line;
  auto isKept = [&](const SourceLoop &some) {
    for (unsigned at = loop.parent; at != none; at = routine.loops[at].parent)
      if (isSameLine(routine.loops[at].place, {loop.place.file, some.test}))
        return true;
    return false;
  };
  return anyLoopsIn(subject, loop.place, [&](ArrayRef<SourceLoop> loops) {
    auto around = filter_to_vector(
        loops, [&](const SourceLoop &some) { return some.contains(line); });
    sort(around, [](const SourceLoop &a, const SourceLoop &b) {
      return a.last - a.first < b.last - b.first;
    });
    // Loops that are tested on one line have one annotation.
    around.erase(
        unique(around, [](const SourceLoop &a,
                          const SourceLoop &b) { return a.test == b.test; }),
        around.end());
    if (around.size() < 2 || isKept(around[1]))
      return false;
    return (around.size() > 2 && !isKept(around[2])) ||
           !isUnrolledCopy(routine, subject, loop, around[0], around[1]);
  });
}

void placeLoops(Routine &routine, const Subject &subject) {
  // A loop of dspc's own has lines only in its body.
  for (Routine::Loop &loop : routine.loops) {
    loop.isAsInSource = findPlace(routine, subject, loop);
    if (std::optional<Notes::Latch> latch = findLatch(routine, subject, loop))
      correctPlace(subject, *latch, loop);
  }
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
    // The scheduler gives a loop its line only if it keeps its count.
    bool isScheduled = function &&
                       subject.notes.says(function->address, "outlined") &&
                       !findLatch(routine, subject, loop);
    loop.isAsInSource = (loop.isAsInSource || !isCompiled) &&
                        (isScheduled || !mayBeOuter(routine, subject, loop)) &&
                        !isMerged(subject, repeats, isCompiled) &&
                        !(isCompiled && loop.sharesLine && repeats.size() > 1);
  }
}

} // namespace dspc::wcet
