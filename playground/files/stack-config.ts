// A Pulumi.<stack>.yaml whose secrets are under a key that only Pulumi Cloud or a cloud's key service has.
import { isPlainObject } from "stackstep";
import { isMap, isScalar, parseDocument } from "yaml";

const holdsCiphertext = (value: unknown): boolean =>
  (isPlainObject(value) && typeof value.secure === "string" && Object.keys(value).length === 1) ||
  (typeof value === "object" && value !== null && Object.values(value).some(holdsCiphertext));

/** The file without the keys that hold a secret, and those keys. */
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
