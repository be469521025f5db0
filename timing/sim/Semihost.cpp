//===- Semihost.cpp - The host's console, files and clock -----------------===//

#include "timing/sim/Semihost.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;
using namespace dspc::sim;

namespace {

enum Operation : uint8_t {
  SysOpen = 0x01,
  SysClose = 0x02,
  SysWriteC = 0x03,
  SysWrite0 = 0x04,
  SysWrite = 0x05,
  SysRead = 0x06,
  SysReadC = 0x07,
  SysIsError = 0x08,
  SysIsTty = 0x09,
  SysSeek = 0x0a,
  SysFLen = 0x0c,
  SysTmpNam = 0x0d,
  SysRemove = 0x0e,
  SysRename = 0x0f,
  SysClock = 0x10,
  SysTime = 0x11,
  SysSystem = 0x12,
  SysErrno = 0x13,
  SysGetCmdLine = 0x15,
  SysHeapInfo = 0x16,
  SysExit = 0x18,
  SysExitExtended = 0x20,
  SysElapsed = 0x30,
  SysTickFreq = 0x31
};

} // namespace

/// The one reason for stopping that is no failure.
static constexpr uint64_t applicationExit = 0x20026;
/// picolibc's clock() returns ticks as they are, and CLOCKS_PER_SEC is this.
static constexpr uint64_t ticksPerSecond = 1000000;
/// A magic number, then bits for SYS_EXIT_EXTENDED and a separate stderr.
static constexpr StringLiteral features = "SHFB\x03";

Semihost::Semihost(const Machine &machine, const Options &options,
                   const Memory &memory, Code &code)
    : options(options), memory(memory), code(code), wordBytes(machine.xlen / 8),
      confinement(options.writableFolders) {}

Semihost::~Semihost() {
  for (const File &file : files)
    if (file.kind == File::Host)
      ::close(file.descriptor);
}

bool Semihost::isCall(uint64_t address) const {
  // slli x0, x0, 0x1f; ebreak; srai x0, x0, 7
  constexpr uint32_t sequence[] = {0x01f01013, 0x00100073, 0x40705013};
  const Memory::Area *area = memory.find(address - 4, sizeof(sequence));
  return area && all_of(enumerate(sequence), [&](auto word) {
           return support::endian::read32le(
                      area->at(address - 4 + 4 * word.index())) == word.value();
         });
}

MutableArrayRef<uint8_t> Semihost::bytes(uint64_t address, uint64_t size,
                                         bool writes) {
  if (size == 0 || problem)
    return {};
  const Memory::Area *area = memory.find(address, size);
  if (!area || (writes && area->kind == Memory::Kind::Rom)) {
    problem =
        formatv("{0} {1} bytes at {2:x}, {3}", writes ? "writes" : "reads",
                size, address, area ? "in rom" : "outside memory");
    return {};
  }
  if (writes)
    code.noteWrite(address, size);
  return {area->at(address), size};
}

StringRef Semihost::text(uint64_t address, uint64_t size) {
  return toStringRef(bytes(address, size, /*writes=*/false));
}

uint64_t Semihost::field(unsigned index) {
  uint64_t value = 0;
  for (uint8_t byte : reverse(text(block + index * wordBytes, wordBytes)))
    value = value << 8 | byte;
  return value;
}

void Semihost::putWord(uint64_t address, uint64_t value) {
  for (auto [index, byte] :
       enumerate(bytes(address, wordBytes, /*writes=*/true)))
    byte = value >> 8 * index;
}

void Semihost::putString(uint64_t address, StringRef string) {
  MutableArrayRef buffer = bytes(address, string.size() + 1, /*writes=*/true);
  if (!buffer.empty())
    *copy(string, buffer.begin()) = 0;
}

int64_t Semihost::fail(int number) {
  lastError = number;
  return -1;
}

int64_t Semihost::open(StringRef name, uint64_t mode) {
  // The modes are fopen's: r, rb, r+, r+b, then the same with w and with a.
  if (mode >= 12)
    return fail(EINVAL);
  File file = {File::Host};
  if (name == ":tt") {
    file.kind = std::array{File::Input, File::Output, File::Errors}[mode / 4];
  } else if (name == ":semihosting-features") {
    if (mode >= 2)
      return fail(EACCES);
    file.kind = File::Features;
  } else {
    int access = mode & 2 ? O_RDWR : mode < 4 ? O_RDONLY : O_WRONLY;
    int creation =
        std::array{0, O_CREAT | O_TRUNC, O_CREAT | O_APPEND}[mode / 4];
    std::optional<std::string> path =
        access == O_RDONLY ? name.str() : confinement.fileToWrite(name);
    if (!path)
      return fail(EACCES);
    file.descriptor =
        ::open(path->c_str(), access | creation | O_CLOEXEC, 0644);
    if (file.descriptor < 0)
      return fail(errno);
  }
  // C libraries keep the first three handles for the console.
  auto free = find_if(drop_begin(files, 3), [](const File &other) {
    return other.kind == File::Closed;
  });
  if (free == files.end())
    free = files.insert(free, file);
  *free = file;
  return free - files.begin();
}

int64_t Semihost::read(File &file, MutableArrayRef<uint8_t> buffer) {
  if (file.kind == File::Features) {
    StringRef part = features.substr(file.offset, buffer.size());
    copy(part, buffer.begin());
    file.offset += part.size();
    return part.size();
  }
  // A prompt must show before the program waits for the answer.
  if (file.kind == File::Input)
    options.output->flush();
  return checked(sys::RetryAfterSignal(
      -1, ::read, file.kind == File::Input ? options.input : file.descriptor,
      buffer.data(), buffer.size()));
}

int64_t Semihost::write(File &file, StringRef text) {
  if (file.kind == File::Output) {
    *options.output << text;
  } else if (file.kind == File::Errors) {
    options.output->flush();
    *options.errors << text;
  } else {
    return checked(sys::RetryAfterSignal(-1, ::write, file.descriptor,
                                         text.data(), text.size()));
  }
  return text.size();
}

int64_t Semihost::useFile(uint64_t operation) {
  uint64_t handle = field(0);
  bool isOpen = handle < files.size() && files[handle].kind != File::Closed;
  if (operation == SysRead || operation == SysWrite) {
    uint64_t size = field(2);
    MutableArrayRef buffer = bytes(field(1), size, operation == SysRead);
    int64_t done = !isOpen || problem ? fail(EBADF)
                   : operation == SysRead
                       ? read(files[handle], buffer)
                       : write(files[handle], toStringRef(buffer));
    // Both return how much is left.
    return size - std::max<int64_t>(done, 0);
  }
  if (!isOpen || problem)
    return fail(EBADF);

  File &file = files[handle];
  bool isConsole = file.kind != File::Host && file.kind != File::Features;
  switch (operation) {
  case SysClose: {
    File closed = std::exchange(file, {File::Closed});
    return closed.kind == File::Host ? checked(::close(closed.descriptor)) : 0;
  }
  case SysIsTty:
    // Whatever the console is connected to, so that a run takes the same path.
    return isConsole;
  case SysSeek:
    if (isConsole)
      return fail(ESPIPE);
    file.offset = field(1);
    return file.kind == File::Host &&
                   ::lseek(file.descriptor, file.offset, SEEK_SET) < 0
               ? fail(errno)
               : 0;
  default:
    if (file.kind != File::Host)
      return isConsole ? 0 : features.size();
    struct stat about;
    return ::fstat(file.descriptor, &about) < 0 ? fail(errno) : about.st_size;
  }
}

int64_t Semihost::getCommandLine() {
  std::string line;
  raw_string_ostream os(line);
  ListSeparator space(" ");
  for (StringRef argument : options.arguments) {
    bool quoted = argument.empty() ||
                  argument.find_first_of(" \t\n\"\\") != StringRef::npos;
    os << space << (quoted ? "\"" : "");
    for (char c : argument)
      os << (c == '"' || c == '\\' ? "\\" : "") << c;
    os << (quoted ? "\"" : "");
  }
  if (line.size() >= field(1))
    return fail(E2BIG);
  putString(field(0), line);
  putWord(block + wordBytes, line.size());
  return 0;
}

int64_t Semihost::temporaryName() {
  SmallString<64> path;
  sys::path::system_temp_directory(/*ErasedOnReboot=*/true, path);
  // Of a fixed length, so that the process number does not change the cycles.
  sys::path::append(
      path, formatv("dspc-sim-{0:x-8}-{1:x-2}", ::getpid(), field(1) & 0xff));
  if (path.size() >= field(2))
    return fail(ENAMETOOLONG);
  putString(field(0), path);
  return 0;
}

int64_t Semihost::dispatch(uint64_t operation, uint64_t cycles) {
  auto elapsed = [&](uint64_t perSecond) -> uint64_t {
    return __uint128_t(cycles) * perSecond / options.frequency;
  };
  switch (operation) {
  case SysOpen: {
    StringRef name = text(field(0), field(2));
    return problem ? -1 : open(name, field(1));
  }
  case SysClose:
  case SysWrite:
  case SysRead:
  case SysIsTty:
  case SysSeek:
  case SysFLen:
    return useFile(operation);
  case SysWriteC:
    *options.output << text(block, 1);
    return 0;
  case SysWrite0:
    for (StringRef c; !(c = text(block++, 1)).empty() && c[0];)
      *options.output << c;
    return 0;
  case SysReadC: {
    File input = {File::Input};
    uint8_t c = 0;
    return read(input, c) == 1 ? c : -1;
  }
  case SysIsError:
    return SignExtend64(field(0), wordBytes * 8) < 0;
  case SysTmpNam:
    return temporaryName();
  case SysRemove: {
    StringRef name = text(field(0), field(1));
    auto path = problem ? std::nullopt : confinement.entryToChange(name);
    return path ? checked(::remove(path->c_str())) : fail(EACCES);
  }
  case SysRename: {
    StringRef first = text(field(0), field(1)),
              second = text(field(2), field(3));
    auto from = problem ? std::nullopt : confinement.entryToChange(first),
         to = from ? confinement.entryToChange(second) : std::nullopt;
    return to ? checked(::rename(from->c_str(), to->c_str())) : fail(EACCES);
  }
  case SysSystem:
    return fail(EPERM);
  case SysErrno:
    return lastError;
  case SysGetCmdLine:
    return getCommandLine();
  case SysHeapInfo:
    // picolibc passes the block itself, where a pointer to it belongs.
    if (field(0) == 0 || !memory.find(field(0), 4 * wordBytes))
      return fail(EFAULT);
    // Zeros tell the program to use the bounds that it was linked with.
    fill(bytes(field(0), 4 * wordBytes, /*writes=*/true), 0);
    return 0;
  case SysClock:
    return elapsed(100);
  case SysTime:
    return elapsed(1);
  case SysElapsed:
    putWord(block, elapsed(ticksPerSecond));
    if (wordBytes == 4)
      putWord(block + 4, elapsed(ticksPerSecond) >> 32);
    return 0;
  case SysTickFreq:
    return ticksPerSecond;
  case SysExit:
  case SysExitExtended:
    // On 32 bits the plain call has no block, and so no room for a status.
    if (operation == SysExit && wordBytes == 4)
      status = block != applicationExit;
    else
      status = field(0) == applicationExit ? field(1) & 0xff : 1;
    return 0;
  default:
    problem = "is unknown";
    return -1;
  }
}

Expected<uint64_t> Semihost::call(uint64_t operation, uint64_t parameter,
                                  uint64_t cycles) {
  block = parameter;
  problem.reset();
  uint64_t result = dispatch(operation, cycles) & maxUIntN(wordBytes * 8);
  if (!problem)
    return result;
  status.reset();
  return createStringError(
      formatv("semihosting call {0:x2} {1}", operation, *problem));
}
