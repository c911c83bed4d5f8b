//===- Types.h - Records, and the standard library's holders ----*- C++ -*-===//

#ifndef ROWMAP_MODEL_TYPES_H
#define ROWMAP_MODEL_TYPES_H

#include "clang/AST/DeclTemplate.h"

namespace rowmap {

/// \p Type, if it is an instance of the standard library's template \p Name.
const clang::ClassTemplateSpecializationDecl *asStandard(clang::QualType Type,
                                                         llvm::StringRef Name);

// These are null for other types, and with an allocator or a deleter of the
// user's.

/// The element of a `std::vector`, other than `bool`.
clang::QualType vectorElement(clang::QualType Type);
/// The element of such a vector, or of a `std::basic_string`.
clang::QualType heldBy(clang::QualType Type);
/// What a `std::unique_ptr` points to.
clang::QualType ownedElement(clang::QualType Type);
/// The one member of a `std::array`.
const clang::FieldDecl *wrappedArray(clang::QualType Type);

/// Whether \p Type is a vector or a string, which knows its own length.
inline bool isContainer(clang::QualType Type) { return !heldBy(Type).isNull(); }

/// What a pointer, a reference, a `unique_ptr` or a container leads to; null
/// for other types.
clang::QualType targetOf(clang::QualType Type);

/// The members of \p Record, those of its bases first.
llvm::SmallVector<const clang::FieldDecl *>
allFields(const clang::RecordDecl &Record);

/// Whether the code of \p User may name \p Field. A null \p User is no member
/// and no friend of any class.
bool mayName(const clang::DeclContext *User, const clang::FieldDecl &Field);

} // namespace rowmap

#endif
