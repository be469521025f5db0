// Chooses between a nest's optimized and original loops by timing them, on
// x86-64. Both give the same bits, so a wrong choice only costs time.
//
// Calls are grouped by nest, by the powers of two of their sizes, and by
// thread. The side that leads a group is timed now and then, for a burst of
// calls. The other side gets a burst once the leader has run for so long that
// this trial costs a few percent. Times are in ticks of the time-stamp counter.

typedef unsigned long Word;

enum {
  SlotBits = 8,
  /// A burst ends after this time or these calls.
  BurstTicks = 30000,
  BurstCalls = 32,
  /// A first call that is shorter mostly shows the state of the caches.
  WarmTicks = 150000,
  /// The leader is timed this often.
  CheckTicks = 1500000,
  /// It runs this many times as long as a trial is expected to lose. That
  /// doubles with each trial that it wins, a few times over.
  Patience = 32,
  MaxDoublings = 4,
  /// Nobody notices a first trial that loses this much.
  FreeTicks = 200000,
  /// The fraction of a pace.
  PaceBits = 24
};

/// Groups that share a slot push each other out. Threads that do so at the same
/// time can leave any values in it, and none of those does harm.
typedef volatile struct __attribute__((aligned(64))) {
  unsigned tag;
  /// Calls until the next burst.
  int untimed;
  /// Which side leads, and whether the other one is on trial.
  unsigned char originalLeads, isTrial;
  unsigned char calls, doublings;
  /// For the call that is being timed: what the original would take by the
  /// compiler's estimate, in units of 256, or 0; and its iterations.
  unsigned expected;
  Word start, work;
  /// Of the burst so far.
  Word burstTicks, burstWork;
  /// The leader's ticks for an iteration; 0 before the first burst.
  Word pace;
  /// Ticks until the next trial.
  long wait;
} Slot;

/// Of one call of a nest, and zero at its start. Its versions share a verdict.
typedef struct {
  Slot *timed;
  _Bool isDecided, isOptimized;
} Race;

static Slot slots[1 << SlotBits];

#define RARE __attribute__((noinline, cold, preserve_most))

static Word now(void) {
  unsigned low, high;
  __asm__ volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high));
  return (Word)high << 32 | low;
}

static Word least(Word one, Word other) { return one < other ? one : other; }

RARE static void startTiming(Slot *slot, unsigned tag, Word work,
                             Word expected) {
  if (slot->tag != tag) {
    slot->tag = tag;
    slot->originalLeads = slot->isTrial = slot->calls = slot->doublings = 0;
    slot->burstTicks = slot->burstWork = slot->pace = 0;
  }
  slot->untimed = 0;
  slot->work = work;
  slot->expected = least(expected >> 8, ~0U);
  slot->start = now();
}

/// Takes in a burst of the other side, whose `pace` took `ticks` in all.
static void judgeTrial(Slot *slot, Word pace, Word ticks) {
  Word usual = slot->pace, slower = usual > pace ? usual : pace;
  // A tie goes to the original, whose timing hides none of its costs.
  _Bool wins = slot->originalLeads ? pace + pace / 32 < usual
                                   : pace < usual + usual / 32;
  if (wins) {
    slot->originalLeads ^= 1;
    slot->pace = pace;
  }
  slot->doublings = wins ? 0 : least(slot->doublings + 1, MaxDoublings);
  // The loser's share of the next trial's time, in sixteenths.
  Word loss = 1 + 16 * (slower - least(usual, pace)) / pace;
  slot->wait = ticks * loss / 16 * Patience << slot->doublings;
  slot->isTrial = 0;
}

/// The same for the leader, which made `calls`.
static void followLeader(Slot *slot, Word pace, Word ticks, Word calls) {
  Word usual = slot->pace, expected = ((Word)slot->expected << 8) * calls;
  slot->pace = pace;
  if (usual == 0) {
    // The estimate can be off by half. Without one, the trial comes at once.
    Word likely = expected / 2;
    slot->wait = Patience * (likely - least(likely, ticks + FreeTicks));
    slot->isTrial = slot->wait == 0;
    return;
  }
  // The data has changed, and with it perhaps the winner.
  if (2 * pace > 3 * usual || 2 * usual > 3 * pace)
    slot->wait /= 4;
  slot->wait -= ticks;
  slot->isTrial = slot->wait <= 0;
}

RARE static void stopTiming(Slot *slot) {
  Word taken = now() - slot->start, calls = ++slot->calls;
  if (calls == 1 && taken < WarmTicks)
    return;
  Word ticks = slot->burstTicks += taken, work = slot->burstWork += slot->work;
  if (ticks < BurstTicks && calls < BurstCalls)
    return;
  slot->burstTicks = slot->burstWork = slot->calls = 0;
  Word pace = (ticks << PaceBits) / (work | 1) | 1,
       each = ticks / (calls > 1 ? calls - 1 : 1) | 1;
  if (slot->isTrial)
    judgeTrial(slot, pace, each * calls);
  else
    followLeader(slot, pace, each * calls, calls);
  long wait = slot->wait;
  if (wait > 0) {
    Word untimed = least(wait, CheckTicks) / each;
    slot->untimed = untimed;
    slot->wait = wait - untimed * each;
  }
}

/// Whether the optimized loops are to run. `key` stands for the nest and its
/// sizes, `work` is its iterations, and `expected` the original's cycles or 0.
__attribute__((always_inline)) _Bool
__dspc_race_enter(Race *race, Word key, Word work, Word expected) {
  if (race->isDecided)
    return race->isOptimized;
  // Each thread has its own stack, and so mostly its own lines of the cache.
  Word stack = (Word)__builtin_stack_address();
  Word hash = (key + (stack >> 20 << 36)) * 0x9e3779b97f4a7c15;
  Slot *slot = &slots[hash >> (64 - SlotBits)];
  unsigned tag = hash >> 24;
  int untimed = slot->untimed;
  race->isDecided = 1;
  if (__builtin_expect(slot->tag == tag && untimed > 0, 1)) {
    slot->untimed = untimed - 1;
    return race->isOptimized = !slot->originalLeads;
  }
  startTiming(race->timed = slot, tag, work, expected);
  return race->isOptimized = slot->originalLeads == slot->isTrial;
}

__attribute__((always_inline)) void __dspc_race_leave(Race *race) {
  if (__builtin_expect(race->timed != 0, 0))
    stopTiming(race->timed);
}
