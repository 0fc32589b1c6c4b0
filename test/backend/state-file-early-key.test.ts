import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createEngine } from "../../src/entries/engine.ts";
import { stateFileForCommand } from "../../src/node/state-file/backend.ts";
import { tempFolder } from "../gateway/support.ts";
import { dev, program } from "../stack/support.ts";

test("a command that may change a state begins its one derivation on opening, and one that reads makes none", async () => {
  const [path, passphrase] = [join(tempFolder(), "state.json"), "passphrase"];
  const derive = vi.spyOn(crypto.subtle, "deriveKey");
  onTestFinished(() => derive.mockRestore());
  async function open(lock) {
    derive.mockClear();
    const engine = await createEngine({ backend: stateFileForCommand(path, { passphrase, lock }) });
    onTestFinished(() => engine.close());
    return engine.selectStack({ ...dev, passphrase });
  }
  const lock = { release() {} };
  await (await open(lock)).up({ program: program({ a: {} }) });

  await (await open(undefined)).snapshot();
  expect(derive).not.toHaveBeenCalled();
  const stack = await open(lock);
  await expect.poll(() => derive.mock.calls.length).toBe(1);
  await stack.destroy();
  expect(derive).toHaveBeenCalledOnce();
});
