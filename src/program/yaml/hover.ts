// What an editor says of the text under the pointer.
import { own } from "../../model/values.ts";
import type { Packages, PropertyShape } from "../../ports/packages.ts";
import { Analysis, type Cursor, cursorAt, narrow } from "./cursor.ts";
import { describeDeclaration, PULUMI_FIELDS, readableFields, signature, summary } from "./describe.ts";
import { type Reference, readInterpolation } from "./interpolation.ts";
import { ignoreProblems } from "./problems.ts";
import { peekTemplate } from "./template.ts";
import { fieldsOf } from "./types.ts";
import { BUILTINS } from "./vocabulary.ts";

/** Plain text about the stretch from `from` to `to`. */
export interface Hover {
  readonly from: number;
  readonly to: number;
  readonly title: string;
  readonly text: string;
}

type Note = Pick<Hover, "title" | "text"> | undefined;

export async function hover(yaml: string, offset: number, packages: Packages): Promise<Hover | undefined> {
  const text = yaml.replace(/^\uFEFF/, "\n");
  const analysis = new Analysis(peekTemplate(text), packages);
  const cursor = cursorAt(analysis.template.root, offset);
  if (!cursor) return undefined;
  const reference = readInterpolation(cursor.scalar, text, ignoreProblems()).find(
    (part): part is Reference => typeof part !== "string" && part.start <= offset && offset < part.end,
  );
  const note = await (reference ? ofReference(reference, cursor, analysis) : ofScalar(cursor, analysis));
  const { start, end } = reference ?? cursor.scalar;
  return note && { from: start, to: end, ...note };
}

const ofField = (name: string, field: PropertyShape | undefined, isInput: boolean): Note =>
  field && { title: `${name}: ${signature(field, isInput)}`, text: summary(field.description) };

async function ofToken(kind: "resource" | "function", token: string, analysis: Analysis): Promise<Note> {
  const { shape } = await analysis.member(kind, token);
  return shape && { title: shape.token, text: summary(shape.description) };
}

async function ofReference(reference: Reference, cursor: Cursor, analysis: Analysis): Promise<Note> {
  const { name, path } = reference;
  const last = String(path.at(-1));
  if (name === "pulumi") return ofField(last, own(PULUMI_FIELDS, last), false);
  const { scope, types } = await analysis.scopeAt(cursor.trail);
  const declaration = scope.names.get(name);
  if (!declaration) return undefined;
  const fields = path.length > 0 ? readableFields(types.of({ ...reference, path: path.slice(0, -1) })) : undefined;
  const text = (declaration.kind === "config" && declaration.description) || "";
  return ofField(last, own(fields, last), false) ?? { title: `${name}: ${describeDeclaration(declaration)}`, text };
}

async function ofScalar({ trail, scalar: { text }, isKey }: Cursor, analysis: Analysis): Promise<Note> {
  const expected = await analysis.expectedAt(isKey ? trail.slice(0, -1) : trail);
  if (!isKey) {
    if (expected.kind === "path") return ofField(text, own(expected.fields, text), false);
    return expected.kind === "token" ? ofToken(expected.of, text, analysis) : undefined;
  }
  const meaning = own(expected.kind === "words" ? expected.words : BUILTINS, text);
  if (meaning) return { title: text, text: meaning };
  if (text.startsWith("fn::")) return ofToken("function", text.slice(4), analysis);
  return expected.kind === "typed" ? ofField(text, own(fieldsOf(narrow(expected, "map")), text), true) : undefined;
}
