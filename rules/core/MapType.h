//===- MapType.h - What a map moves, and when -------------------*- C++ -*-===//

#ifndef ROWMAP_CORE_MAPTYPE_H
#define ROWMAP_CORE_MAPTYPE_H

namespace rowmap {

/// OpenMP's map types. OpenACC's data clauses are read as these.
enum class MapType { Alloc, To, From, ToFrom, Release, Delete };

inline bool copiesIn(MapType Type) {
  return Type == MapType::To || Type == MapType::ToFrom;
}

inline bool copiesOut(MapType Type) {
  return Type == MapType::From || Type == MapType::ToFrom;
}

/// The type of a region that makes the copies of both \p A and \p B.
inline MapType combine(MapType A, MapType B) {
  const bool Out = copiesOut(A) || copiesOut(B);
  if (copiesIn(A) || copiesIn(B))
    return Out ? MapType::ToFrom : MapType::To;
  return Out ? MapType::From : MapType::Alloc;
}

/// The type's name in OpenMP.
inline const char *spelling(MapType Type) {
  constexpr const char *Names[] = {"alloc",  "to",      "from",
                                   "tofrom", "release", "delete"};
  return Names[static_cast<int>(Type)];
}

} // namespace rowmap

#endif
