//===- InputObject.cpp - An ELF object that is known to be readable -------===//

#include "tools/link/InputObject.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace llvm::object;
using namespace dspc;

Expected<InputObject> InputObject::read(MemoryBufferRef bytes, Origin origin) {
  StringRef name = bytes.getBufferIdentifier();
  if (identify_magic(bytes.getBuffer()) != file_magic::elf_relocatable)
    return createStringError(
        "cannot link " + name +
        ", which is no ELF object; compile it with --machine");
  InputObject input;
  input.from = origin;
  // A member of an archive is not aligned where it stands.
  input.file = MemoryBuffer::getMemBufferCopy(bytes.getBuffer(), name);
  if (Error error = input.check())
    return createFileError(name, std::move(error));
  return input;
}

Error InputObject::check() {
  std::unique_ptr<ObjectFile> any;
  if (Error error = ObjectFile::createELFObjectFile(*file).moveInto(any))
    return error;
  object = cast<ELFObjectFileBase>(std::move(any));
  for (SectionRef section : object->sections())
    if (Error error = joinErrors(joinErrors(section.getName().takeError(),
                                            section.getContents().takeError()),
                                 section.getRelocatedSection().takeError()))
      return error;
  for (SymbolRef symbol : object->symbols()) {
    StringRef name;
    uint32_t flags = 0;
    if (Error error = joinErrors(joinErrors(symbol.getName().moveInto(name),
                                            symbol.getFlags().moveInto(flags)),
                                 symbol.getSection().takeError()))
      return error;
    if ((flags & SymbolRef::SF_Global) != 0)
      symbols.push_back({name, (flags & SymbolRef::SF_Undefined) == 0,
                         (flags & SymbolRef::SF_Weak) != 0,
                         (flags & SymbolRef::SF_Common) != 0});
  }
  return Error::success();
}

SmallVector<StringRef, 1> InputObject::sections(StringRef name) const {
  SmallVector<StringRef, 1> found;
  for (SectionRef section : object->sections())
    if (cantFail(section.getName()) == name)
      found.push_back(cantFail(section.getContents()));
  return found;
}

std::string InputObject::fingerprint() const {
  std::string all;
  raw_string_ostream os(all);
  for (ELFSectionRef section : object->sections())
    if ((section.getFlags() & ELF::SHF_ALLOC) != 0)
      os << ' ' << cantFail(section.getName()) << ' ' << section.getSize()
         << ' ' << section.getFlags() << ' '
         << (section.isBSS() ? 0
                             : xxh3_64bits(cantFail(section.getContents())));
  for (const Global &global : symbols)
    os << ' ' << global.name << ' ' << global.isDefined << global.isWeak;
  return utohexstr(xxh3_64bits(all));
}
