//===- Packing.h - Data as bytes, for another process -----------*- C++ -*-===//
//
// Packs plain data as MessagePack: numbers, enumerations, strings of any bytes,
// optionals, pairs, containers, and structs of these. A struct needs no code
// for it. It must have no constructor and no base, and its containers and
// optionals must start out empty. The bytes suit only the same build of rowmap.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CORE_PACKING_H
#define ROWMAP_CORE_PACKING_H

#include "llvm/BinaryFormat/MsgPackReader.h"
#include "llvm/BinaryFormat/MsgPackWriter.h"
#include "llvm/Support/raw_ostream.h"
#include <optional>
#include <tuple>

namespace rowmap {
namespace packing {

struct AnyField {
  template <typename T> operator T() const;
};

/// The number of fields of \p T, which is the most initialisers that it takes.
template <typename T, typename... Fields> consteval size_t countFields() {
  if constexpr (requires { std::tuple_size<T>::value; })
    return std::tuple_size_v<T>;
  else if constexpr (requires { T{Fields()..., AnyField()}; })
    return countFields<T, Fields..., AnyField>();
  else
    return sizeof...(Fields);
}

/// References to the fields of \p Data. C++20 can bind only a fixed number of
/// names, so there is a line for each number.
template <typename T> auto fieldsOf(T &Data) {
  constexpr size_t Count = countFields<T>();
  static_assert(Count > 0 && Count <= 16);
#define ROWMAP_TIE(N, ...)                                                     \
  if constexpr (Count == (N)) {                                                \
    auto &[__VA_ARGS__] = Data;                                                \
    return std::tie(__VA_ARGS__);                                              \
  }
  ROWMAP_TIE(1, A)
  ROWMAP_TIE(2, A, B)
  ROWMAP_TIE(3, A, B, C)
  ROWMAP_TIE(4, A, B, C, D)
  ROWMAP_TIE(5, A, B, C, D, E)
  ROWMAP_TIE(6, A, B, C, D, E, F)
  ROWMAP_TIE(7, A, B, C, D, E, F, G)
  ROWMAP_TIE(8, A, B, C, D, E, F, G, H)
  ROWMAP_TIE(9, A, B, C, D, E, F, G, H, I)
  ROWMAP_TIE(10, A, B, C, D, E, F, G, H, I, J)
  ROWMAP_TIE(11, A, B, C, D, E, F, G, H, I, J, K)
  ROWMAP_TIE(12, A, B, C, D, E, F, G, H, I, J, K, L)
  ROWMAP_TIE(13, A, B, C, D, E, F, G, H, I, J, K, L, M)
  ROWMAP_TIE(14, A, B, C, D, E, F, G, H, I, J, K, L, M, N)
  ROWMAP_TIE(15, A, B, C, D, E, F, G, H, I, J, K, L, M, N, O)
  ROWMAP_TIE(16, A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P)
#undef ROWMAP_TIE
}

template <typename T> void write(llvm::msgpack::Writer &Out, const T &Data) {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    Out.write(static_cast<uint64_t>(Data));
  } else if constexpr (std::is_same_v<T, double>) {
    // The writer would round a double to a float.
    Out.write(llvm::bit_cast<uint64_t>(Data));
  } else if constexpr (std::is_same_v<T, std::string>) {
    Out.write(llvm::StringRef(Data));
  } else if constexpr (requires { Data.has_value(); }) {
    Out.writeArraySize(Data.has_value());
    if (Data)
      write(Out, *Data);
  } else if constexpr (requires { typename T::value_type; }) {
    Out.writeArraySize(Data.size());
    for (const auto &Element : Data)
      write(Out, Element);
  } else {
    Out.writeArraySize(countFields<T>());
    std::apply([&](auto &...Field) { (write(Out, Field), ...); },
               fieldsOf(Data));
  }
}

/// What a container holds, with a key that isn't const.
template <typename T> struct Element {
  using Type = T;
};
template <typename K, typename V> struct Element<std::pair<const K, V>> {
  using Type = std::pair<K, V>;
};

/// Returns whether \p In goes on with a \p T. \p Data must start out empty.
template <typename T> bool read(llvm::msgpack::Reader &In, T &Data) {
  using llvm::msgpack::Type;
  llvm::msgpack::Object Next;
  if (!llvm::expectedToOptional(In.read(Next)).value_or(false))
    return false;
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    // A small number comes back as a signed one.
    if (Next.Kind != Type::UInt && Next.Kind != Type::Int)
      return false;
    const uint64_t Bits = Next.Kind == Type::UInt ? Next.UInt : Next.Int;
    if constexpr (std::is_same_v<T, double>)
      Data = llvm::bit_cast<double>(Bits);
    else
      Data = static_cast<T>(Bits);
    return true;
  } else if constexpr (std::is_same_v<T, std::string>) {
    if (Next.Kind == Type::String)
      Data = Next.Raw;
    return Next.Kind == Type::String;
  } else if (Next.Kind != Type::Array) {
    return false;
  } else if constexpr (requires { Data.has_value(); }) {
    return Next.Length == 0 || read(In, Data.emplace());
  } else if constexpr (requires { typename T::value_type; }) {
    for (size_t I = 0; I < Next.Length; ++I) {
      typename Element<typename T::value_type>::Type Part{};
      if (!read(In, Part))
        return false;
      Data.insert(Data.end(), std::move(Part));
    }
    return true;
  } else {
    return Next.Length == countFields<T>() &&
           std::apply([&](auto &...Field) { return (read(In, Field) && ...); },
                      fieldsOf(Data));
  }
}

} // namespace packing

template <typename T> std::string pack(const T &Data) {
  std::string Bytes;
  llvm::raw_string_ostream Stream(Bytes);
  llvm::msgpack::Writer Out(Stream);
  packing::write(Out, Data);
  return Bytes;
}

/// Gives nothing if \p Bytes are cut short, or were packed from a type of
/// another form.
template <typename T> std::optional<T> unpack(llvm::StringRef Bytes) {
  llvm::msgpack::Reader In(Bytes);
  T Data{};
  return packing::read(In, Data) ? std::optional(std::move(Data))
                                 : std::nullopt;
}

} // namespace rowmap

#endif
