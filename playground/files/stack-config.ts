// Looks into a Pulumi.<stack>.yaml before the engine is given it.

import { isPlainObject } from "stackstep";
import { isMap, isScalar, parseDocument } from "yaml";
import { fullKey } from "../session/names.ts";

const holdsCiphertext = (value: unknown): boolean =>
  (isPlainObject(value) && typeof value.secure === "string" && Object.keys(value).length === 1) ||
  (typeof value === "object" && value !== null && Object.values(value).some(holdsCiphertext));

/** Its full keys, as far as it can be read. */
export function keysIn(text: string, project: string): string[] {
  const config = parseDocument(text.replaceAll(/\r\n?/g, "\n")).get("config");
  const keys = isMap(config) ? config.items.map(({ key }) => String(key)) : [];
  return keys.map((key) => fullKey(project, key));
}

/** For secrets under a key that only Pulumi Cloud or a cloud's key service has: the file without them, and their keys. */
export function withoutCiphertexts(text: string): { text: string; leftOut: string[] } {
  const document = parseDocument(text.replaceAll(/\r\n?/g, "\n"));
  const config = document.get("config");
  const leftOut = Object.entries(document.toJS()?.config ?? {}).flatMap(([key, value]) =>
    holdsCiphertext(value) ? [key] : [],
  );
  if (isMap(config))
    config.items = config.items.filter(({ key }) => !isScalar(key) || !leftOut.includes(`${key.value}`));
  for (const key of ["secretsprovider", "encryptedkey"]) document.delete(key);
  return { text: String(document), leftOut };
}
