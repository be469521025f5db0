// Records what the nests of one object do, for -fdspc-profile-generate, and
// adds that to the profile when the program ends. docs/profiles.md has the
// format. Each object has a private copy of this file, which includes no
// header.

typedef __SIZE_TYPE__ size_t;
typedef long long Word __attribute__((aligned(8)));

extern void *stderr;
int *__errno_location(void);
void *calloc(size_t count, size_t size);
char *getenv(const char *name);
char *getcwd(char *path, size_t size);
char *strerror(int number);
void *fopen(const char *path, const char *mode);
int fprintf(void *file, const char *format, ...);
int snprintf(char *text, size_t size, const char *format, ...);
int setvbuf(void *file, char *buffer, int mode, size_t size);
int ferror(void *file);
int fclose(void *file);
void free(void *memory);
int pthread_atfork(void (*before)(void), void (*parent)(void),
                   void (*child)(void));
int clock_gettime(int clock, long time[2]);

enum {
  MonotonicClock = 1,
  FullBuffering = 0,
  MaxPath = 4096,
  /// Past this many calls, one in `Period` is measured if they are short.
  FirstCalls = 1024,
  Period = 32,
  ShortNanoseconds = 4000,
  /// Trip counts are grouped by their highest bit.
  Classes = 32,
  /// The values that are kept for a parameter.
  Kept = 4
};

/// What a parameter holds until it is read.
static const Word unread = -__LONG_LONG_MAX__ - 1;

typedef struct {
  Word calls, nanoseconds, work;
} Form;

typedef struct {
  Word nanoseconds, entries, iterations;
} Trips;

typedef struct {
  Word reads, values[Kept], counts[Kept];
} Parameter;

typedef struct {
  Word calls, nanoseconds;
  /// The calls that have passed the guard, by the form that they have run.
  Form original, optimized;
  /// The tests, then the loops, then the parameters.
  Word rest[];
} Counts;

/// The compiler fills in all but `counts`.
typedef struct {
  const char *description;
  size_t tests, loops, parameters;
  Counts *counts;
} Site;

/// One call of a nest. The compiler leaves eight words for it.
typedef struct {
  Site *site;
  /// How many calls it stands for; 0 if it is not measured.
  Word weight;
  Word start, work;
  Form *form;
} Call;

static Site *sites;
static size_t siteCount;
static char path[2 * MaxPath];
/// The call whose guard is running.
static _Thread_local Call *current;

static Word get(Word *number) {
  return __atomic_load_n(number, __ATOMIC_RELAXED);
}

static void set(Word *number, Word value) {
  __atomic_store_n(number, value, __ATOMIC_RELAXED);
}

static Word add(Word *number, Word more) {
  return __atomic_fetch_add(number, more, __ATOMIC_RELAXED);
}

static Word now(void) {
  long time[2];
  clock_gettime(MonotonicClock, time);
  return time[0] * 1000000000LL + time[1];
}

/// Bits that follow no pattern of the program's calls.
static unsigned scramble(Word number) {
  unsigned long long bits = number * 0x9e3779b97f4a7c15;
  return (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9 >> 40;
}

static Trips *tripsOf(const Site *site, size_t loop) {
  return (Trips *)(site->counts->rest + site->tests) + loop * Classes;
}

static Parameter *parameterOf(const Site *site, size_t number) {
  return (Parameter *)tripsOf(site, site->loops) + number;
}

static size_t bytesOf(const Site *site) {
  return sizeof(Counts) + site->tests * sizeof(Word) +
         site->loops * Classes * sizeof(Trips) +
         site->parameters * sizeof(Parameter);
}

void __dspc_profile_enter(Call *call, Site *site) {
  *call = (Call){site};
  // Before the start there may be no thread-local storage either.
  if (!sites)
    return;
  current = call;
  Counts *counts = site->counts;
  if (!counts)
    return;
  Word calls = add(&counts->calls, 1);
  if (calls < FirstCalls ||
      get(&counts->nanoseconds) > calls * ShortNanoseconds)
    call->weight = 1;
  else if (scramble(calls) % Period == 0)
    call->weight = Period;
  else
    return;
  call->start = now();
}

void __dspc_profile_test(unsigned holds, unsigned number) {
  if (!holds && sites && current->site->counts && !current->form)
    add(&current->site->counts->rest[number], 1);
}

/// Whether a call that has passed its guard is to run the optimized form. Only
/// the original counts its iterations, so that comes first.
_Bool __dspc_profile_choose(Word work) {
  if (!sites || !current->weight)
    return 1;
  Call *call = current;
  Counts *counts = call->site->counts;
  if (!call->form) {
    Word turn = get(&counts->original.calls) + get(&counts->optimized.calls);
    call->form = (turn < 2 ? turn : scramble(turn)) % 2 ? &counts->optimized
                                                        : &counts->original;
    call->work = work;
  }
  if (call->form == &counts->optimized)
    return 1;
  call->start = now();
  return 0;
}

/// Misra and Gries's count of frequent items. Threads may lose an update.
static void noteValue(Parameter *parameter, Word value, Word weight) {
  add(&parameter->reads, weight);
  int rarest = 0;
  for (int i = 0; i < Kept; i++) {
    if (get(&parameter->values[i]) == value) {
      add(&parameter->counts[i], weight);
      return;
    }
    if (get(&parameter->counts[i]) < get(&parameter->counts[rarest]))
      rarest = i;
  }
  Word least = get(&parameter->counts[rarest]);
  if (least <= weight) {
    set(&parameter->values[rarest], value);
    set(&parameter->counts[rarest], weight);
    return;
  }
  for (int i = 0; i < Kept; i++)
    add(&parameter->counts[i], -weight);
}

/// `seen` has the entries and iterations of each loop, and then the parameters.
void __dspc_profile_leave(Call *call, const long long *seen) {
  Word weight = call->weight;
  if (!weight)
    return;
  Word taken = (now() - call->start) * weight;
  const Site *site = call->site;
  add(&site->counts->nanoseconds, taken);
  if (call->form) {
    add(&call->form->calls, weight);
    add(&call->form->nanoseconds, taken);
    add(&call->form->work, call->work * weight);
  }
  for (size_t loop = 0; loop < site->loops; loop++, seen += 2) {
    if (call->form == &site->counts->optimized || seen[0] == 0)
      continue;
    int bit = 63 - __builtin_clzll(seen[1] / seen[0] | 1);
    Trips *trips = tripsOf(site, loop) + (bit < Classes ? bit : Classes - 1);
    add(&trips->nanoseconds, taken);
    add(&trips->entries, seen[0] * weight);
    add(&trips->iterations, seen[1] * weight);
  }
  for (size_t number = 0; number < site->parameters; number++)
    if (seen[number] != unread)
      noteValue(parameterOf(site, number), seen[number], weight);
}

static void printDetails(void *file, const Site *site) {
  Counts *counts = site->counts;
  fprintf(file, ",\"nanoseconds\":%lld,\"forms\":[", counts->nanoseconds);
  for (int i = 0; i < 2; i++) {
    Form *form = i ? &counts->optimized : &counts->original;
    fprintf(file, "%s[%lld,%lld,%lld]", i ? "," : "", form->calls,
            form->nanoseconds, form->work);
  }
  fprintf(file, "],\"failures\":[");
  for (size_t test = 0; test < site->tests; test++)
    fprintf(file, "%s%lld", test ? "," : "", counts->rest[test]);
  fprintf(file, "],\"trips\":[");
  const char *comma = "";
  for (size_t at = 0; at < site->loops * Classes; at++) {
    Trips *trips = tripsOf(site, 0) + at;
    if (trips->entries == 0)
      continue;
    fprintf(file, "%s[%zu,%lld,%lld,%lld]", comma, at / Classes,
            trips->nanoseconds, trips->entries, trips->iterations);
    comma = ",";
  }
  fprintf(file, "],\"values\":[");
  comma = "";
  for (size_t number = 0; number < site->parameters; number++)
    for (int i = 0; i < Kept; i++) {
      Parameter *parameter = parameterOf(site, number);
      if (parameter->counts[i] <= 0)
        continue;
      fprintf(file, "%s[%zu,%lld,%lld]", comma, number, parameter->values[i],
              parameter->counts[i]);
      comma = ",";
    }
  fprintf(file, "],\"reads\":[");
  for (size_t number = 0; number < site->parameters; number++)
    fprintf(file, "%s%lld", number ? "," : "",
            parameterOf(site, number)->reads);
  fprintf(file, "]");
}

__attribute__((destructor(101))) static void writeProfile(void) {
  // All goes out in one write, which no other process can come between. A word
  // takes at most three times its bytes as text.
  size_t size = MaxPath;
  for (Site *site = sites; site != sites + siteCount; site++)
    size += __builtin_strlen(site->description) + 4 * bytesOf(site);
  char *buffer = calloc(1, size);
  void *file = fopen(path, "a");
  if (file) {
    setvbuf(file, buffer, FullBuffering, size);
    // A run that was cut off may have left its last line open.
    fprintf(file, "\n");
    for (Site *site = sites; site != sites + siteCount; site++) {
      if (!site->counts)
        continue;
      fprintf(file, "{\"version\":1,\"nest\":%s,\"calls\":%lld",
              site->description, site->counts->calls);
      if (site->counts->calls != 0)
        printDetails(file, site);
      fprintf(file, "}\n");
    }
  }
  if (!file || ferror(file) | fclose(file))
    fprintf(stderr, "dspc: cannot write the profile '%s': %s\n", path,
            strerror(*__errno_location()));
  free(buffer);
}

/// The parent of a fork reports what has happened until then.
static void forget(void) {
  for (Site *site = sites; site != sites + siteCount; site++)
    if (site->counts)
      __builtin_memset(site->counts, 0, bytesOf(site));
}

void __dspc_profile_start(Site *table, size_t count, const char *name) {
  int error = *__errno_location();
  const char *given = getenv("DSPC_PROFILE");
  name = given && *given ? given : name;
  // The program may change its directory before it ends.
  char folder[MaxPath];
  if (*name != '/' && getcwd(folder, sizeof folder))
    snprintf(path, sizeof path, "%s/%s", folder, name);
  else
    snprintf(path, sizeof path, "%s", name);
  sites = table;
  siteCount = count;
  for (Site *site = sites; site != sites + siteCount; site++)
    site->counts = calloc(1, bytesOf(site));
  pthread_atfork(0, 0, forget);
  *__errno_location() = error;
}
