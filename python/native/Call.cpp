//===- Call.cpp - The module dspc._call: calls of compiled C --------------===//
//
// This is the only native code in the user's interpreter, and holds no LLVM.
//
//===----------------------------------------------------------------------===//

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <ffi.h>

namespace nb = nanobind;
using namespace nb::literals;

static constexpr const char *capsuleName = "C pointer";

template <typename... Arguments>
[[noreturn]] static void fail(PyObject *type, const char *format,
                              Arguments... arguments) {
  PyErr_Format(type, format, arguments...);
  throw nb::python_error();
}

namespace {
/// A shared object, which stays loaded while anything points into it.
class SharedObject {
public:
  explicit SharedObject(const nb::bytes &path)
      : handle(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL), dlclose) {
    if (!handle)
      fail(PyExc_OSError, "%s", dlerror());
  }

  void *find(const std::string &symbol) const {
    void *address = dlsym(handle.get(), symbol.c_str());
    if (!address)
      fail(PyExc_OSError, "'%s' is not exported", symbol.c_str());
    return address;
  }

private:
  std::unique_ptr<void, int (*)(void *)> handle;
};

/// An argument or a result, and the buffer that it points into.
struct Slot {
  Slot() = default;
  Slot(const Slot &) = delete;
  ~Slot() { PyBuffer_Release(&buffer); }

  template <typename T> void set(T value) {
    std::memcpy(bytes, static_cast<void *>(&value), sizeof value);
  }
  template <typename T> T get() const {
    T value;
    std::memcpy(static_cast<void *>(&value), bytes, sizeof value);
    return value;
  }

  alignas(long double) char bytes[2 * sizeof(long double)] = {};
  Py_buffer buffer = {};
  /// The value of an integer, for the extents that name it.
  std::optional<long long> number;
};

/// A C type that is passed by value.
struct Scalar {
  const char *code;
  ffi_type *type;
  /// Sets a Python error if the object does not fit.
  void (*read)(nb::handle, Slot &);
  nb::object (*wrap)(const Slot &);
};
} // namespace

template <typename T> static void readInteger(nb::handle object, Slot &slot) {
  nb::object integer = nb::steal(PyNumber_Index(object.ptr()));
  using Wide = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
  Wide value = 0;
  if (!integer.is_valid())
    return;
  if (!nb::try_cast(integer, value) || !std::in_range<T>(value))
    return PyErr_SetNone(PyExc_OverflowError);
  slot.set<T>(value);
  slot.number = std::in_range<long long>(value) ? value : LLONG_MAX;
}

template <typename T> static Scalar integer(const char *code, ffi_type &type) {
  // libffi widens an integer result.
  return {code, &type, readInteger<T>, [](const Slot &slot) {
            return nb::cast(static_cast<T>(slot.get<ffi_arg>()));
          }};
}

template <typename T> static Scalar real(const char *code, ffi_type &type) {
  return {code, &type,
          [](nb::handle object, Slot &slot) {
            slot.set<T>(PyFloat_AsDouble(object.ptr()));
          },
          [](const Slot &slot) {
            return nb::cast(static_cast<double>(slot.get<T>()));
          }};
}

template <typename T> static Scalar complex(const char *code, ffi_type &type) {
  return {code, &type,
          [](nb::handle object, Slot &slot) {
            Py_complex value = PyComplex_AsCComplex(object.ptr());
            slot.set(std::complex<T>(value.real, value.imag));
          },
          [](const Slot &slot) {
            return nb::cast(std::complex<double>(slot.get<std::complex<T>>()));
          }};
}

static const Scalar scalars[] = {
    integer<int8_t>("i1", ffi_type_sint8),
    integer<int16_t>("i2", ffi_type_sint16),
    integer<int32_t>("i4", ffi_type_sint32),
    integer<int64_t>("i8", ffi_type_sint64),
    integer<uint8_t>("u1", ffi_type_uint8),
    integer<uint16_t>("u2", ffi_type_uint16),
    integer<uint32_t>("u4", ffi_type_uint32),
    integer<uint64_t>("u8", ffi_type_uint64),
    real<float>("f4", ffi_type_float),
    real<double>("f8", ffi_type_double),
    real<long double>("f16", ffi_type_longdouble),
    complex<float>("c8", ffi_type_complex_float),
    complex<double>("c16", ffi_type_complex_double),
    {"b1", &ffi_type_uint8,
     [](nb::handle object, Slot &slot) {
       if (PyNumber_Check(object.ptr()))
         slot.set(PyObject_IsTrue(object.ptr()) > 0);
       else
         PyErr_SetNone(PyExc_TypeError);
     },
     [](const Slot &slot) { return nb::cast(slot.get<uint8_t>() != 0); }},
    {"void", &ffi_type_void, nullptr, [](const Slot &) { return nb::none(); }},
    {"pointer", &ffi_type_pointer, nullptr, [](const Slot &slot) -> nb::object {
       if (void *address = slot.get<void *>())
         return nb::capsule(address, capsuleName);
       return nb::none();
     }}};

namespace {
/// Unknown, a number, or the name of another parameter.
using Extent = std::optional<std::variant<Py_ssize_t, std::string>>;

struct Parameter {
  Parameter(std::string name, std::string label, const std::string &code,
            nb::object dtype, std::vector<Extent> shape, bool isWritable,
            size_t alignment)
      : name(std::move(name)), label(std::move(label)), dtype(std::move(dtype)),
        shape(std::move(shape)), isWritable(isWritable), alignment(alignment),
        scalar(std::ranges::find(scalars, code, &Scalar::code)) {
    if (scalar == std::end(scalars))
      fail(PyExc_TypeError, "%s cannot be passed by value",
           this->label.c_str());
  }

  template <typename... Arguments>
  [[noreturn]] void refuse(PyObject *type, const char *format,
                           Arguments... arguments) const {
    PyErr_Clear();
    fail(type, (std::string("%s ") + format).c_str(), label.c_str(),
         arguments...);
  }

  void read(nb::handle object, Slot &slot) const {
    if (!scalar->read)
      return readPointer(object, slot);
    scalar->read(object, slot);
    if (!PyErr_Occurred())
      return;
    if (PyErr_ExceptionMatches(PyExc_OverflowError))
      refuse(PyExc_OverflowError, "cannot hold %R", object.ptr());
    if (PyErr_ExceptionMatches(PyExc_TypeError))
      refuse(PyExc_TypeError, "cannot be a %s", Py_TYPE(object.ptr())->tp_name);
    throw nb::python_error();
  }

  void checkType(nb::handle object) const {
    nb::object given = nb::getattr(object, "dtype", nb::none());
    if (given.is_none()) {
      bool isText =
          PyBytes_Check(object.ptr()) || PyByteArray_Check(object.ptr());
      if (!isText || nb::cast<int>(dtype.attr("itemsize")) != 1)
        refuse(PyExc_TypeError, "needs a NumPy array of %S, not a %s",
               dtype.ptr(), Py_TYPE(object.ptr())->tp_name);
    } else if (!given.is(dtype) && !given.equal(dtype)) {
      refuse(PyExc_TypeError, "needs an array of %S, not of %S", dtype.ptr(),
             given.ptr());
    }
  }

  void readPointer(nb::handle object, Slot &slot) const {
    if (object.is_none() && shape.empty())
      return slot.set<void *>(nullptr);
    if (PyCapsule_IsValid(object.ptr(), capsuleName))
      return slot.set(PyCapsule_GetPointer(object.ptr(), capsuleName));
    if (!dtype.is_none())
      checkType(object);
    Py_buffer &buffer = slot.buffer;
    if (PyObject_GetBuffer(object.ptr(), &buffer, PyBUF_STRIDES) != 0)
      refuse(PyExc_TypeError, "needs an array, not a %s",
             Py_TYPE(object.ptr())->tp_name);
    if (shape.empty() && buffer.ndim == 0 && buffer.readonly)
      refuse(PyExc_TypeError, "needs an array, not a scalar");
    if (!shape.empty() && std::cmp_not_equal(buffer.ndim, shape.size()))
      refuse(PyExc_ValueError, "needs an array of rank %zu, not %d",
             shape.size(), buffer.ndim);
    if (!PyBuffer_IsContiguous(&buffer, 'C'))
      refuse(PyExc_ValueError,
             "needs a C-contiguous array; numpy.ascontiguousarray makes one");
    if (isWritable && buffer.readonly)
      refuse(PyExc_ValueError, "is not const, and the array is read-only");
    if (buffer.len != 0 &&
        reinterpret_cast<uintptr_t>(buffer.buf) % alignment != 0)
      refuse(PyExc_ValueError, "needs data aligned to %zu bytes", alignment);
    slot.set(buffer.buf);
  }

  /// `label` starts each error message.
  std::string name, label;
  nb::object dtype;
  std::vector<Extent> shape;
  bool isWritable;
  size_t alignment;
  const Scalar *scalar;
};

class Caller {
public:
  Caller(std::shared_ptr<SharedObject> object, std::string symbol,
         std::vector<Parameter> parameters, const Parameter &result)
      : object(std::move(object)), name(std::move(symbol)),
        address(this->object->find(name)), parameters(std::move(parameters)),
        result(*result.scalar) {
    for (const Parameter &parameter : this->parameters)
      types.push_back(parameter.scalar->type);
    if (ffi_prep_cif(&interface, FFI_DEFAULT_ABI, types.size(),
                     this->result.type, types.data()) != FFI_OK)
      fail(PyExc_TypeError, "libffi cannot call %s()", name.c_str());
  }
  Caller(const Caller &) = delete;

  nb::object call(const nb::args &given, const nb::kwargs &named) {
    size_t count = parameters.size();
    if (given.size() + named.size() != count)
      fail(PyExc_TypeError, "%s() takes %zu arguments, not %zu", name.c_str(),
           count, given.size() + named.size());
    std::vector<Slot> slots(count);
    std::vector<void *> values(count);
    for (size_t i = 0; i < count; ++i) {
      const Parameter &parameter = parameters[i];
      PyObject *argument =
          i < given.size()
              ? PyTuple_GetItem(given.ptr(), i)
              : PyDict_GetItemString(named.ptr(), parameter.name.c_str());
      if (!argument)
        parameter.refuse(PyExc_TypeError, "is missing");
      parameter.read(argument, slots[i]);
      values[i] = slots[i].bytes;
      checkShape(parameter, slots[i].buffer, slots);
    }
    Slot answer;
    {
      nb::gil_scoped_release unlocked;
      ffi_call(&interface, FFI_FN(address), answer.bytes, values.data());
    }
    return result.wrap(answer);
  }

private:
  /// C declares a parameter before any extent names it.
  std::optional<long long> valueOf(const Extent &extent,
                                   const std::vector<Slot> &slots) const {
    if (!extent)
      return std::nullopt;
    if (const auto *number = std::get_if<Py_ssize_t>(&*extent))
      return *number;
    auto found = std::ranges::find(parameters, std::get<std::string>(*extent),
                                   &Parameter::name);
    return found == parameters.end() ? std::nullopt
                                     : slots[found - parameters.begin()].number;
  }

  /// More rows than declared do no harm; longer ones would move the elements.
  void checkShape(const Parameter &parameter, const Py_buffer &buffer,
                  const std::vector<Slot> &slots) const {
    for (size_t axis = 0; buffer.obj && axis < parameter.shape.size(); ++axis) {
      std::optional<long long> needed = valueOf(parameter.shape[axis], slots);
      Py_ssize_t size = buffer.shape[axis];
      if (needed && (axis == 0 ? size < *needed : size != *needed))
        parameter.refuse(PyExc_ValueError,
                         "needs %s%lld elements along axis %zu, not %zd",
                         axis == 0 ? "at least " : "", *needed, axis, size);
    }
  }

  std::shared_ptr<SharedObject> object;
  std::string name;
  void *address;
  std::vector<Parameter> parameters;
  const Scalar &result;
  std::vector<ffi_type *> types;
  ffi_cif interface;
};
} // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares it.
NB_MODULE(_call, module) {
  module.doc() =
      "Loads compiled C and calls it. The package wraps all of this.";
  // Notebooks and tracebacks keep functions alive past the interpreter's end.
  nb::set_leak_warnings(false);
  nb::class_<SharedObject>(module, "SharedObject")
      .def(nb::init<const nb::bytes &>(), "path"_a)
      .def(
          "view",
          [](const SharedObject &self, const std::string &symbol, size_t size) {
            return nb::ndarray<nb::numpy, uint8_t, nb::ndim<1>>(
                self.find(symbol), {size});
          },
          "symbol"_a, "size"_a, nb::rv_policy::reference_internal,
          "The bytes of a variable.");
  nb::class_<Parameter>(module, "Parameter")
      .def(nb::init<std::string, std::string, const std::string &, nb::object,
                    std::vector<Extent>, bool, size_t>(),
           "name"_a, "label"_a, "code"_a, "dtype"_a.none(), "shape"_a,
           "writable"_a, "alignment"_a);
  nb::class_<Caller>(module, "Caller")
      .def(nb::init<std::shared_ptr<SharedObject>, std::string,
                    std::vector<Parameter>, const Parameter &>(),
           "object"_a, "symbol"_a, "parameters"_a, "result"_a)
      .def("__call__", &Caller::call);
}
