// Walks a released type beside its successor. Assignability alone would miss a lost optional field, let a method's
// parameter narrow, and refuse a new error code.
import { isParameterDeclaration } from "typescript/ast/is";
import {
  type Checker,
  type Symbol as Member,
  ModifierFlags,
  type Signature,
  SymbolFlags,
  type Type,
  TypeFlags,
} from "typescript/sync";
import { isNewKind, isStructured, nameOf, successorOf, variantsOf } from "./variants.ts";

/** Whether a host gives values of a type or gets them. Of a type that it only names, neither is known. */
export type Flow = "gives" | "gets" | "names";
const REVERSED = { gives: "gets", gets: "gives", names: "names" } as const;

/** Lit reads these from an element's class. They are not for hosts. */
const LIT_STATICS = ["properties", "styles"];

const NAMED_TYPES = SymbolFlags.TypeAlias | SymbolFlags.Interface | SymbolFlags.Class;

const isOptional = (member: Member) => (member.flags & SymbolFlags.Optional) !== 0;

function hasModifier(member: Member, modifiers: ModifierFlags): boolean {
  const node = member.valueDeclaration?.resolve();
  return node !== undefined && "modifierFlags" in node && ((node.modifierFlags as number) & modifiers) !== 0;
}

export class Comparison {
  readonly problems = new Set<string>();
  readonly #checker: Checker;
  readonly #isReleased: (path: string) => boolean;
  readonly #seen = new Set<string>();
  readonly #typeParameters = new Map<Type, Type>();

  constructor(checker: Checker, isReleased: (path: string) => boolean) {
    this.#checker = checker;
    this.#isReleased = isReleased;
  }

  /** `place` names the type in problems, unless it has a name of its own. */
  types(old: Type, next: Type, flow: Flow, place: string): void {
    if (old.isErrorType() || next.isErrorType()) this.problems.add(`${place} does not resolve`);
    if (old === next || (old.flags & TypeFlags.Void && flow !== "gives")) return;
    const key = `${old.id} ${next.id} ${flow}`;
    if (this.#seen.has(key)) return;
    // Only an object can contain itself. Any other type is reported at each place that has it.
    if (variantsOf(old).some(isStructured) || old.isConditionalType()) this.#seen.add(key);

    const symbol = old.getAliasSymbol() ?? old.getSymbol();
    const at = symbol && symbol.flags & NAMED_TYPES && this.#isOurs(symbol) ? symbol.name : place;
    if (this.#instances(old, next, flow, place)) return;
    const [olds, nexts] = [variantsOf(old), variantsOf(next)];
    const added = new Set(nexts);
    for (const variant of olds) {
      const successor = successorOf(this.#checker, variant, nexts);
      if (successor) {
        added.delete(successor);
        if (olds.length + nexts.length > 2) this.types(variant, successor, flow, at);
        else this.#shapes(variant, successor, flow, at);
      } else if (!this.#accepts(next, variant)) this.problems.add(`${at} has lost ${this.#text(variant)}`);
    }
    for (const variant of flow === "gets" ? added : []) {
      if (isNewKind(this.#checker, variant, olds) || this.#accepts(old, variant)) continue;
      this.problems.add(`${at} can be ${this.#text(variant)}, which hosts do not expect`);
    }
  }

  /** Compares what two generic declarations take, and pairs their parameters for the comparison of their bodies. */
  typeParameters(old: readonly Type[], next: readonly Type[], at: string): void {
    for (const [i, parameter] of next.entries()) if (old[i]) this.#typeParameters.set(old[i], parameter);
    if (next.length < old.length) this.problems.add(`${at} has lost a type parameter`);
    for (const [i, parameter] of next.entries()) {
      if (!parameter.isTypeParameter() || parameter.isThisType) continue;
      const before = old[i];
      const wasRequired = before?.isTypeParameter() && !before.getDefault();
      if (!wasRequired && !parameter.getDefault()) this.problems.add(`${at} requires a further type argument`);
      const constraint = parameter.getConstraint();
      if (!constraint || !before?.isTypeParameter()) continue;
      this.types(
        before.getConstraint() ?? this.#checker.getUnknownType(),
        constraint,
        "gives",
        `${at}<${nameOf(before)}>`,
      );
    }
  }

  #isOurs(symbol: Member | undefined): boolean {
    return symbol?.declarations.some(({ path }) => this.#isReleased(path)) ?? false;
  }

  #text(type: Type): string {
    return this.#checker.typeToString(type);
  }

  #accepts(target: Type, source: Type): boolean {
    if (source.flags & TypeFlags.Any) return (target.flags & TypeFlags.AnyOrUnknown) !== 0;
    return this.#checker.isTypeAssignableTo(source, target);
  }

  #pairs(old: readonly Type[], next: readonly Type[], flow: Flow, at: string): void {
    for (const [i, type] of old.entries()) {
      if (next[i]) this.types(type, next[i], flow, at);
      else this.problems.add(`${at} has lost ${this.#text(type)}`);
    }
  }

  /**
   * Compares two uses of one of our generic types as its declaration and their arguments, since expanding `Output<T>`
   * would never end. False for other types, and for the declarations themselves.
   */
  #instances(old: Type, next: Type, flow: Flow, at: string): boolean {
    const [before, after] = [old, next].map((type) => {
      const alias = type.getAliasTypeArguments();
      const symbol = alias.length > 0 ? type.getAliasSymbol() : type.getSymbol();
      const args = alias.length === 0 && type.isTypeReference() ? this.#checker.getTypeArguments(type) : alias;
      return symbol && args.length > 0
        ? { symbol, args, declared: this.#checker.getDeclaredTypeOfSymbol(symbol) }
        : undefined;
    });
    if (!before || !after || !this.#isOurs(before.symbol) || before.symbol.name !== after.symbol.name) return false;
    if (before.declared === old) {
      this.typeParameters(before.args, after.args, before.symbol.name);
      return false;
    }
    this.types(before.declared, after.declared, flow, at);
    this.#pairs(before.args, after.args, flow, at);
    return true;
  }

  /** Two types of one sort, neither a union. */
  #shapes(old: Type, next: Type, flow: Flow, at: string): void {
    if (old.isTypeParameter()) {
      if ((this.#typeParameters.get(old) ?? next) !== next) this.problems.add(`${at} has lost ${this.#text(old)}`);
    } else if (!isStructured(old) || isGenericMap(old)) {
      this.#pairs(operandsOf(old), operandsOf(next), flow, at);
    } else if (old.isTupleType() || (nameOf(old) && !old.getAliasSymbol() && !this.#isOurs(old.getSymbol()))) {
      this.#libraryTypes(old, next, flow, at);
    } else {
      this.#members(old, next, flow, at);
      this.#indexes(old, next, flow, at);
      this.#overloads(old.getCallSignatures(), next.getCallSignatures(), flow, at);
      this.#overloads(old.getConstructSignatures(), next.getConstructSignatures(), flow, `new ${at}`);
    }
  }

  /** Arrays, promises and the like, which differ at most in what they hold. */
  #libraryTypes(old: Type, next: Type, flow: Flow, at: string): void {
    const names = `${nameOf(old)} ${nameOf(next)}`;
    const fits = { gives: "Array ReadonlyArray", gets: "ReadonlyArray Array", names };
    const areArrays = this.#checker.isArrayType(old) && this.#checker.isArrayType(next);
    const alike = old.getSymbol() === next.getSymbol() || (areArrays && names === fits[flow]);
    if (alike && old.isTypeReference() && next.isTypeReference()) {
      this.#pairs(this.#checker.getTypeArguments(old), this.#checker.getTypeArguments(next), flow, at);
    } else if (!(flow === "gets" ? this.#accepts(old, next) : this.#accepts(next, old))) {
      this.problems.add(`${at} has lost ${this.#text(old)}`);
    }
  }

  #members(old: Type, next: Type, flow: Flow, at: string): void {
    const checker = this.#checker;
    const isClass = old.getConstructSignatures().length > 0;
    const added = new Map(next.getProperties().map((member) => [member.name, member]));
    for (const member of old.getProperties()) {
      const place = `${at}.${member.name}`;
      const successor = added.get(member.name);
      added.delete(member.name);
      if (/^(__)?#/.test(member.name) || (isClass && LIT_STATICS.includes(member.name))) continue;
      const isInherited = member.declarations.length > 0 && !this.#isOurs(member);
      if (!isInherited && hasModifier(member, ModifierFlags.NonPublicAccessibilityModifier)) continue;
      if (successor && isInherited) continue;
      if (!successor || hasModifier(successor, ModifierFlags.NonPublicAccessibilityModifier)) {
        this.problems.add(`${place} is gone`);
        continue;
      }
      if (isOptional(member) && !isOptional(successor)) this.problems.add(`${place} has become required`);
      const [before, after] = [checker.getTypeOfSymbol(member), checker.getTypeOfSymbol(successor)];
      this.types(before, after, flow, place);

      // A host sets the fields of an element.
      if (!old.isClassOrInterface() || !(member.flags & SymbolFlags.Property) || checker.isReadonlySymbol(member))
        continue;
      if (checker.isReadonlySymbol(successor)) this.problems.add(`${place} has become readonly`);
      this.types(before, after, REVERSED[flow], place);
    }
    // A host does not write the members of our classes: it gets them from the constructor.
    if (flow !== "gives" || (old.getSymbol()?.flags ?? 0) & SymbolFlags.Class) return;
    for (const member of added.values()) {
      if (!isOptional(member)) this.problems.add(`${at}.${member.name} is new, and hosts would have to give it`);
    }
  }

  #indexes(old: Type, next: Type, flow: Flow, at: string): void {
    for (const { keyType, valueType } of old.getIndexInfos()) {
      const place = `${at}[${this.#text(keyType)}]`;
      const successor = next.getIndexInfos().find((index) => this.#accepts(index.keyType, keyType));
      if (successor) this.types(valueType, successor.valueType, flow, place);
      else this.problems.add(`${place} is gone`);
    }
  }

  #overloads(old: readonly Signature[], next: readonly Signature[], flow: Flow, at: string): void {
    const parameterNames = (signature: Signature) =>
      signature
        .getParameters()
        .map(({ name }) => name)
        .join();
    for (const [i, signature] of old.entries()) {
      const moved = next.length > old.length && next.find((each) => parameterNames(each) === parameterNames(signature));
      const successor = moved || next[i];
      if (successor) this.#signatures(signature, successor, flow, at);
      else this.problems.add(`${at} cannot be called as it was`);
    }
  }

  #signatures(old: Signature, next: Signature, flow: Flow, at: string): void {
    const checker = this.#checker;
    this.typeParameters(old.getTypeParameters(), next.getTypeParameters(), at);
    const [olds, nexts] = [old.getParameters(), next.getParameters()];
    for (const [i, { name }] of olds.entries()) {
      const place = `${at}(${name})`;
      if (i >= nexts.length && !next.hasRestParameter) this.problems.add(`${place} is gone`);
      else this.types(checker.getParameterType(old, i), checker.getParameterType(next, i), REVERSED[flow], place);
    }
    // A host's callback may ignore a further argument, but a host's call does not pass one.
    if (flow === "gets" && this.#requiredCount(next) > this.#requiredCount(old)) {
      this.problems.add(`${at} requires a further argument`);
    }
    this.types(old.getReturnType(), next.getReturnType(), flow, `${at}()`);

    const [tested, nowTested] = [old, next].map((signature) => checker.getTypePredicateOfSignature(signature)?.type);
    if (tested) this.#pairs([tested], nowTested ? [nowTested] : [], flow, `${at}()`);
  }

  #requiredCount(signature: Signature): number {
    const listed = signature.getParameters().slice(0, signature.hasRestParameter ? -1 : undefined);
    return listed.filter(({ valueDeclaration }) => {
      const node = valueDeclaration?.resolve();
      return !(node && isParameterDeclaration(node) && this.#checker.isOptionalParameter(node));
    }).length;
  }
}

/** A mapped type whose keys are not known until its arguments are. */
const isGenericMap = (type: Type): boolean =>
  type.isMappedType() && type.getProperties().length + type.getIndexInfos().length === 0;

/** The parts of a type that is computed from type parameters. */
function operandsOf(type: Type): readonly Type[] {
  if (type.isConditionalType())
    return [type.getCheckType(), type.getExtendsType(), type.getTrueType(), type.getFalseType()];
  if (type.isIndexedAccessType()) return [type.getObjectType(), type.getIndexType()];
  if (type.isMappedType()) return [type.getConstraintType(), type.getTemplateType()];
  if (type.isIndexType()) return [type.getTarget()];
  if (type.isSubstitutionType()) return [type.getBaseType()];
  return [];
}
