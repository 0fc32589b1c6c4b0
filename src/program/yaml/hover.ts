import { own } from "../../model/values.ts";
import type { Packages, PropertyShape } from "../../ports/packages.ts";
import { type Cursor, cursorAt, Knowledge, narrow } from "./cursor.ts";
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
  const knowledge = new Knowledge(peekTemplate(text), packages);
  const cursor = cursorAt(knowledge.template.root, offset);
  if (!cursor) return undefined;
  const reference = readInterpolation(cursor.scalar, text, ignoreProblems()).find(
    (part): part is Reference => typeof part !== "string" && part.start <= offset && offset < part.end,
  );
  const note = await (reference ? ofReference(reference, cursor, knowledge) : ofScalar(cursor, knowledge));
  const { start, end } = reference ?? cursor.scalar;
  return note && { from: start, to: end, ...note };
}

const ofField = (name: string, field: PropertyShape | undefined, isInput: boolean): Note =>
  field && { title: `${name}: ${signature(field, isInput)}`, text: summary(field.description) };

async function ofToken(kind: "resource" | "function", token: string, knowledge: Knowledge): Promise<Note> {
  const { shape } = await knowledge.member(kind, token);
  return shape && { title: shape.token, text: summary(shape.description) };
}

async function ofReference(reference: Reference, cursor: Cursor, knowledge: Knowledge): Promise<Note> {
  const { name, path } = reference;
  const last = String(path.at(-1));
  if (name === "pulumi") return ofField(last, own(PULUMI_FIELDS, last), false);
  const { scope, types } = await knowledge.scopeAt(cursor.trail);
  const declaration = scope.names.get(name);
  if (!declaration) return undefined;
  const fields = path.length > 0 ? readableFields(types.of({ ...reference, path: path.slice(0, -1) })) : undefined;
  const text = (declaration.kind === "config" && declaration.description) || "";
  return ofField(last, own(fields, last), false) ?? { title: `${name}: ${describeDeclaration(declaration)}`, text };
}

async function ofScalar({ trail, scalar: { text }, isKey }: Cursor, knowledge: Knowledge): Promise<Note> {
  const expected = await knowledge.expectedAt(isKey ? trail.slice(0, -1) : trail);
  if (!isKey) {
    if (expected.kind === "path") return ofField(text, own(expected.fields, text), false);
    return expected.kind === "token" ? ofToken(expected.of, text, knowledge) : undefined;
  }
  const meaning = own(expected.kind === "words" ? expected.words : BUILTINS, text);
  if (meaning) return { title: text, text: meaning };
  if (text.startsWith("fn::")) return ofToken("function", text.slice(4), knowledge);
  return expected.kind === "typed" ? ofField(text, own(fieldsOf(narrow(expected, "map")), text), true) : undefined;
}
