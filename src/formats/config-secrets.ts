// A config value's secrets as Pulumi writes them, in a stack's file and in its history: `{ secure: <ciphertext> }`.
import { toGoJson } from "../model/json.ts";
import { isObject, isSecret, reveal, secret, type Value } from "../model/values.ts";
import { type Crypter, convertAll } from "../secrets/crypter.ts";

export const isSecure = (value: unknown): value is { secure: string } =>
  isObject(value) && typeof value.secure === "string" && Object.keys(value).length === 1;

/** Unlike a state's, a config secret's plaintext is the string itself and not JSON. */
export const openConfigValue = (value: Value, crypter: Crypter) =>
  convertAll(value, isSecure, (leaf) => crypter.decrypt((leaf as { secure: string }).secure).then(secret));

export const sealConfigValue = (value: Value, crypter: Crypter) =>
  convertAll(value, isSecret, (leaf) => {
    const plain = reveal(leaf);
    return crypter.encrypt(typeof plain === "string" ? plain : toGoJson(plain)).then((secure) => ({ secure }));
  });
