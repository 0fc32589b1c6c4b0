// The engine hides only the secrets that it was given. One that the program marks itself may never reach it.
import { secret } from "../../../src/model/values.ts";
import { plainData } from "../../../src/program/functions/output.ts";
import { Redactor } from "../../../src/secrets/redactor.ts";

type Marking = Record<string, (...args: unknown[]) => { promise(): Promise<unknown> } | undefined>;

const redactor = new Redactor();

export const withoutSecrets = (message: string): string => redactor.scrub(message);

/** `sdk` is what the SDK exports, and `config` the prototype of its `Config`. */
export function watchSecrets(sdk: Marking, config: Marking): void {
  const learn = (value: unknown) => redactor.learn(secret(plainData(value)));
  function watch(owner: Marking, name: string): void {
    const original = owner[name];
    owner[name] = function (...args) {
      const marked = original?.apply(this, args);
      marked?.promise().then(learn, () => {});
      return marked;
    };
  }
  watch(sdk, "secret");
  for (const name of Object.getOwnPropertyNames(config)) if (name.includes("Secret")) watch(config, name);
}
