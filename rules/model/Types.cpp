//===- Types.cpp - Records, and the standard library's holders ------------===//

#include "rules/model/Types.h"
#include "rules/model/Item.h"

using namespace clang;

namespace rowmap {

const ClassTemplateSpecializationDecl *asStandard(QualType Type,
                                                  StringRef Name) {
  const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      Type->getAsCXXRecordDecl());
  return Class && Class->getName() == Name &&
                 (Class->isInStdNamespace() || Name.starts_with("__"))
             ? Class
             : nullptr;
}

/// The first argument of `std::Name<T, ..., Helper<T>>`; else null.
static QualType argumentOf(QualType Type, StringRef Name, StringRef Helper) {
  const auto *Class = asStandard(Type, Name);
  if (!Class ||
      !asStandard(Class->getTemplateArgs().asArray().back().getAsType(),
                  Helper))
    return {};
  return Class->getTemplateArgs()[0].getAsType();
}

QualType vectorElement(QualType Type) {
  const QualType Element = argumentOf(Type, "vector", "allocator");
  return Element.isNull() || Element->isBooleanType() ? QualType() : Element;
}

QualType heldBy(QualType Type) {
  const QualType Element = vectorElement(Type);
  return Element.isNull() ? argumentOf(Type, "basic_string", "allocator")
                          : Element;
}

QualType ownedElement(QualType Type) {
  const QualType Held = argumentOf(Type, "unique_ptr", "default_delete");
  return !Held.isNull() && Held->isArrayType() ? elementOf(Held) : Held;
}

const FieldDecl *wrappedArray(QualType Type) {
  const auto *Class = asStandard(Type, "array");
  return Class && !Class->field_empty() &&
                 Class->field_begin()->getType()->isArrayType()
             ? *Class->field_begin()
             : nullptr;
}

QualType targetOf(QualType Type) {
  if (Type->isPointerOrReferenceType())
    return Type->getPointeeType();
  return isContainer(Type) ? heldBy(Type) : ownedElement(Type);
}

SmallVector<const FieldDecl *> allFields(const RecordDecl &Record) {
  SmallVector<const FieldDecl *> Fields;
  if (const auto *Class = dyn_cast<CXXRecordDecl>(&Record);
      Class && Class->hasDefinition())
    for (const CXXBaseSpecifier &Base : Class->bases())
      if (const RecordDecl *Parent = Base.getType()->getAsRecordDecl())
        llvm::append_range(Fields, allFields(*Parent));
  llvm::append_range(Fields, Record.fields());
  return Fields;
}

bool mayName(const DeclContext *User, const FieldDecl &Field) {
  if (Field.getAccess() == AS_public || Field.getAccess() == AS_none)
    return true;
  const auto *Owner = cast<CXXRecordDecl>(Field.getParent());
  for (; User; User = User->getParent())
    if (const auto *Class = dyn_cast<CXXRecordDecl>(User))
      if (Class == Owner ||
          (Field.getAccess() == AS_protected && Class->isDerivedFrom(Owner)))
        return true;
  return false;
}

} // namespace rowmap
