//===- Packing.cpp - Data as bytes, for another process -------------------===//

#include "tool/support/Packing.h"
#include "rules/core/FortranRequest.h"

using namespace llvm;

namespace rowmap::cli {
namespace {

auto fields(Job &J) {
  return std::tie(J.File, J.Directory, J.Command, J.IsNamed);
}
auto fields(FortranRequest &R) {
  return std::tie(R.Wanted, R.Project, R.Edited);
}
auto fields(Span &S) { return std::tie(S.Offset, S.Length); }
auto fields(Message &M) { return std::tie(M.Text, M.File, M.Offset, M.Ranges); }
auto fields(Edit &E) { return std::tie(E.File, E.Old, E.Text); }
auto fields(Finding &F) {
  return std::tie(F.Check, F.Warning, F.Notes, F.Edits);
}
auto fields(Gap &G) { return std::tie(G.Why, G.File, G.Line); }
auto fields(TableFact &F) {
  return std::tie(F.Role, F.Holder, F.SlotType, F.IsOpenACC, F.RewrittenWith,
                  F.ChoosesRows, F.IsStray, F.IsPaired, F.IsSilenced, F.File,
                  F.Line, F.Offset);
}
auto fields(Analysis &A) {
  return std::tie(A.Findings, A.Texts, A.Files, A.Directives, A.Gaps, A.Facts,
                  A.Errors, A.FirstError, A.Remarks);
}
template <typename K, typename V> auto fields(std::pair<K, V> &P) {
  return std::tie(P.first, P.second);
}

/// What a container holds, with no const key.
template <typename T> struct Element {
  using Type = typename T::value_type;
};
template <typename K, typename V> struct Element<std::map<K, V>> {
  using Type = std::pair<K, V>;
};

/// A number ends in a blank; a string or a container starts with its size.
template <typename T> void encode(T &Data, std::string &Out) {
  if constexpr (std::is_integral_v<T>) {
    Out += std::to_string(Data) + ' ';
  } else if constexpr (std::is_enum_v<T>) {
    Out += std::to_string(to_underlying(Data)) + ' ';
  } else if constexpr (requires { Data.has_value(); }) {
    std::vector<typename T::value_type> Values;
    if (Data)
      Values.push_back(*Data);
    encode(Values, Out);
  } else if constexpr (requires { Data.size(); }) {
    size_t Size = Data.size();
    encode(Size, Out);
    if constexpr (std::is_same_v<T, std::string>)
      Out += Data;
    else
      for (typename Element<T>::Type Part : Data)
        encode(Part, Out);
  } else {
    std::apply([&](auto &...Part) { (encode(Part, Out), ...); }, fields(Data));
  }
}

template <typename T> bool decode(T &Data, StringRef &In) {
  if constexpr (std::is_integral_v<T>) {
    return !In.consumeInteger(10, Data) && In.consume_front(" ");
  } else if constexpr (std::is_enum_v<T>) {
    std::underlying_type_t<T> Number = 0;
    bool IsRead = decode(Number, In);
    Data = static_cast<T>(Number);
    return IsRead;
  } else if constexpr (requires { Data.has_value(); }) {
    std::vector<typename T::value_type> Values;
    bool IsRead = decode(Values, In);
    if (!Values.empty())
      Data = Values.front();
    return IsRead;
  } else if constexpr (requires { Data.size(); }) {
    size_t Size = 0;
    if (!decode(Size, In) || Size > In.size())
      return false;
    if constexpr (std::is_same_v<T, std::string>) {
      Data = In.take_front(Size);
      In = In.drop_front(Size);
    } else {
      for (; Size; --Size) {
        typename Element<T>::Type Part;
        if (!decode(Part, In))
          return false;
        Data.insert(Data.end(), std::move(Part));
      }
    }
    return true;
  } else {
    return std::apply([&](auto &...Part) { return (decode(Part, In) && ...); },
                      fields(Data));
  }
}

} // namespace

template <typename T> std::string pack(T Data) {
  std::string Bytes;
  encode(Data, Bytes);
  return Bytes;
}

template <typename T> bool unpack(StringRef Bytes, T &Data) {
  return decode(Data, Bytes) && Bytes.empty();
}

template std::string pack(FortranRequest);
template std::string pack(Analysis);
template bool unpack(StringRef, FortranRequest &);
template bool unpack(StringRef, Analysis &);

} // namespace rowmap::cli
