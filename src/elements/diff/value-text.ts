// A property value as text, with what cannot be shown as marked tokens.
import { isInternalKey } from "../../events/property-changes.ts";
import {
  isArchive,
  isArray,
  isAsset,
  isOutputValue,
  isResourceReference,
  isSealedSecret,
  isSecret,
  isUnknown,
  MAX_DEPTH,
  type Value,
} from "../../model/values.ts";
import { shortName } from "../wording.ts";

export type Piece = string | { readonly token: "unknown" | "secret" | "hidden" };

/** Stops after about `limit` characters, so a huge value costs no more than a small one. */
export function valuePieces(root: Value, limit: number, multiline: boolean): { pieces: Piece[]; cut: boolean } {
  const pieces: Piece[] = [];
  let room = limit;
  const put = (text: string) => {
    if (room < 0) return;
    const shown = text.length > room ? `${text.slice(0, room)}…` : text;
    if (typeof pieces.at(-1) === "string") pieces[pieces.length - 1] += shown;
    else pieces.push(shown);
    room -= text.length;
  };
  const token = (name: "unknown" | "secret") => {
    if (room >= 0) pieces.push({ token: name });
  };
  const list = (open: string, close: string, items: readonly (readonly [string, Value])[], depth: number) => {
    const line = (level: number) => (multiline && items.length > 0 ? `\n${"  ".repeat(level)}` : "");
    put(open);
    for (const [i, [label, item]] of items.entries()) {
      if (room < 0) return;
      put(`${i === 0 ? "" : multiline ? "," : ", "}${line(depth + 1)}${label}`);
      write(item, depth + 1);
    }
    put(line(depth) + close);
  };
  const write = (value: Value, depth: number): void => {
    if (depth > MAX_DEPTH) put("…");
    else if (isSealedSecret(value) || (isOutputValue(value) && value.secret === true)) token("secret");
    else if (isUnknown(value)) token("unknown");
    else if (typeof value === "string") {
      const text = value.slice(0, Math.max(0, room) + 1);
      put(multiline && text.includes("\n") ? text : JSON.stringify(text));
    } else if (typeof value !== "object" || value === null) put(String(value));
    else if (isArray(value))
      list(
        "[",
        "]",
        value.slice(0, limit).map((item) => ["", item]),
        depth,
      );
    else if (isSecret(value)) {
      token("secret");
      put(" ");
      write(value.value, depth + 1);
    } else if (isOutputValue(value)) write(value.value ?? null, depth + 1);
    else if (isResourceReference(value)) put(`resource ${shortName(`${value.urn}`)}`);
    else if (isAsset(value) || isArchive(value)) {
      const { path, uri, hash } = value;
      const parts = [isAsset(value) ? "asset" : "archive", path || uri, hash && `#${`${hash}`.slice(0, 8)}`];
      put(parts.filter((part) => typeof part === "string" && part).join(" "));
    } else {
      const fields = Object.entries(value).filter(([key]) => !isInternalKey(key));
      list(
        "{",
        "}",
        fields.map(([key, item]) => [`${key}: `, item]),
        depth,
      );
    }
  };
  write(root, 0);
  return { pieces, cut: room < 0 };
}
