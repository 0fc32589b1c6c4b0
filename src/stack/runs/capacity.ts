// Keeps a run's state, and its journal, within what can be read again. An entry costs its own size to judge.
import { MAX_FILE_BYTES, MAX_RESOURCES, MB } from "../../formats/limits.ts";
import { StackstepError } from "../../model/errors.ts";
import type { Edit, JournalEntry } from "../../model/journal.ts";
import type { Instance, PendingOperation, Snapshot } from "../../model/resource.ts";
import { isSealedSecret, isSecret, MAX_DEPTH, type Properties, SIGNATURE } from "../../model/values.ts";
import { toPlaintext } from "../../secrets/plaintext.ts";

/** The rest is for what a file holds beside its resources. */
const MOST_BYTES = MAX_FILE_BYTES * 0.99;
/** What a provider will answer is not known before its call, so calls stop a tenth short of the limit. */
const MOST_BYTES_FOR_CALLS = MAX_FILE_BYTES * 0.9;
const MOST_JOURNAL_BYTES = MAX_FILE_BYTES * 2;
const SEALED_ENVELOPE_BYTES = 150;
/** A mark such as `delete` is no reason to cut a resource that the state already has. */
const MARK_BYTES = 50;

const encoder = new TextEncoder();
const textBytes = (text: string) =>
  /[^ !#-[\]-~]/.test(text) ? encoder.encode(JSON.stringify(text)).length : text.length + 2;

/** The same inputs are in an intent and in its outcome. */
const bagSizes = new WeakMap<object, number>();

/** As JSON in a file, with secrets sealed. `unreadable` is the size of a value that no file could give back. */
function bytesOf(value: unknown, unreadable = Infinity, depth = -2): number {
  if (typeof value === "string") return textBytes(value);
  if (typeof value !== "object" || value === null) return String(value).length;
  const isSpecial = SIGNATURE in value;
  if (isSpecial && isSecret(value)) {
    const size = bytesOf(value.value, unreadable, depth);
    if (size > MOST_BYTES) return size;
    return Math.ceil((textBytes(toPlaintext(value, "ciphertext")) * 4) / 3) + SEALED_ENVELOPE_BYTES;
  }
  if (depth >= MAX_DEPTH) return unreadable;
  const known = depth === -1 ? bagSizes.get(value) : undefined;
  if (known) return known;
  let size = isSpecial && isSealedSecret(value) ? unreadable : 2;
  if (Array.isArray(value)) for (const item of value) size += bytesOf(item ?? null, unreadable, depth + 1) + 1;
  else
    for (const key in value) {
      const child = (value as Properties)[key];
      if (child !== undefined) size += bytesOf(child, unreadable, depth + 1) + textBytes(key) + 2;
    }
  if (depth === -1 && unreadable === Infinity && size < Infinity) bagSizes.set(value, size);
  return size;
}

const full = (cause: string, urn?: string) =>
  new StackstepError("limit-exceeded", `The run stopped${urn ? ` at ${urn}` : ""}: ${cause}`, { urn });

function tooLarge(size: number, urn: string | undefined): StackstepError {
  return size === Infinity
    ? full(`a state cannot hold a blinded secret, or a value nested over ${MAX_DEPTH} levels deep`, urn)
    : full(`the state could pass its limit of ${MAX_FILE_BYTES / MB} MB or ${MAX_RESOURCES} resources`, urn);
}

/** The resource with those of its outputs that fit in `room`, smallest first. */
function cutToFit(resource: Instance, room: number): Instance {
  const bare = { ...resource, outputs: {}, initErrors: ["Some of its outputs did not fit in the state"] };
  let left = room - bytesOf(bare);
  const sized = Object.entries(resource.outputs).map((field) => ({ field, size: bytesOf(field, Infinity, -1) }));
  const kept = sized
    .sort((a, b) => a.size - b.size)
    .filter(({ size }) => {
      left -= size;
      return left >= 0;
    });
  return { ...bare, outputs: Object.fromEntries(kept.map(({ field }) => field)) };
}

export class Capacity {
  /** Why the run must stop. From then on only the outcomes of calls that were begun are let in. */
  exceeded: StackstepError | undefined;
  journalBytes = 0;
  readonly #base: Snapshot;
  #measured = false;
  /** Of each instance by its key, and of each pending operation by its ID. */
  readonly #sizes = new Map<number | string, number>();
  #bytes = 0;
  /** The instances, and the creates that will add one. */
  readonly #counted = new Set<number | string>();

  constructor(base: Snapshot) {
    this.#base = base;
  }

  /** The entry as it can be stored, or `undefined` if it must be left out. */
  admit(entry: JournalEntry): JournalEntry | undefined {
    if (entry.kind === "rebase") return entry;
    if (entry.kind === "intent") return this.exceeded ? undefined : this.#intent(entry.operation);
    const { settles, edits } = entry;
    if (settles === undefined && this.exceeded) return undefined;
    if (settles === undefined && edits.every(({ kind }) => kind === "keep")) return entry;
    this.#measure();
    if (settles === undefined) return this.#withoutCall(edits) ? entry : undefined;
    if (!this.#sizes.has(settles)) return undefined;
    this.#set(settles, undefined);
    return { ...entry, edits: edits.map((edit) => this.#afterCall(edit)) };
  }

  /** Not until an entry needs it, so a run that changes nothing pays nothing. */
  #measure(): void {
    if (this.#measured) return;
    this.#measured = true;
    for (const resource of this.#base.resources) this.#set(resource.key, bytesOf(resource, 0));
    for (const { id, resource, type } of this.#base.pending) this.#set(id, bytesOf(resource, 0), type === "creating");
  }

  #set(key: number | string, size: number | undefined, counts = true): void {
    this.#bytes += (size ?? 0) - (this.#sizes.get(key) ?? 0);
    if (size === undefined) this.#sizes.delete(key);
    else this.#sizes.set(key, size);
    if (size !== undefined && counts) this.#counted.add(key);
    else this.#counted.delete(key);
  }

  /** Whether an entry of `size` fits, which adds `growth` bytes and `added` resources to the state. */
  #fits(size: number, growth: number, limit: number, added: number, urn: string | undefined): boolean {
    if ((growth > 0 && this.#bytes + growth > limit) || (added > 0 && this.#counted.size + added > MAX_RESOURCES))
      this.exceeded = tooLarge(size, urn);
    else if (this.journalBytes + size > MOST_JOURNAL_BYTES)
      this.exceeded = full(`its journal is at its limit of ${MOST_JOURNAL_BYTES / MB} MB. Run it again to go on`, urn);
    else this.journalBytes += size;
    return !this.exceeded;
  }

  #intent(given: PendingOperation): JournalEntry | undefined {
    this.#measure();
    const { id, type, key = -1, resource } = given;
    let operation = given;
    let size = bytesOf(operation, Infinity, -3);
    // A full stack must still be destroyed, and the state has the values of what is being deleted.
    if (type === "deleting" && this.#bytes + size > MOST_BYTES_FOR_CALLS) {
      operation = { ...given, resource: { ...resource, inputs: {}, outputs: {} } };
      size = bytesOf(operation, 0, -3);
    }
    // Outputs usually repeat the inputs.
    const replaced = type === "updating" ? (this.#sizes.get(key) ?? 0) : 0;
    const growth = type === "deleting" ? 0 : size + bytesOf(resource.inputs, Infinity, -1) - replaced;
    const held = Math.max(size, growth);
    const limit = type === "deleting" ? Infinity : growth > 0 ? MOST_BYTES_FOR_CALLS : MOST_BYTES;
    if (!this.#fits(size, held, limit, Number(type === "creating"), resource.urn)) return undefined;
    this.#set(id, held, type === "creating");
    return { kind: "intent", operation };
  }

  /** What no provider was asked to change can be left out whole. */
  #withoutCall(edits: readonly Edit[]): boolean {
    const next = new Map<number, number | undefined>();
    let [size, growth, added] = [0, 0, 0];
    let urn: string | undefined;
    for (const edit of edits) {
      if (edit.kind === "drop") next.set(edit.key, undefined);
      if (!("resource" in edit)) continue;
      next.set(edit.resource.key, bytesOf(edit.resource));
      urn ??= edit.resource.urn;
    }
    for (const [key, bytes] of next) {
      size += bytes ?? 0;
      growth += (bytes ?? 0) - (this.#sizes.get(key) ?? 0);
      added += Number(bytes !== undefined) - Number(this.#sizes.has(key));
    }
    if (!this.#fits(size, growth, MOST_BYTES, added, urn)) return false;
    for (const [key, bytes] of next) this.#set(key, bytes);
    return true;
  }

  /** The object exists, so it is recorded even if its outputs cannot all be. */
  #afterCall(edit: Edit): Edit {
    if (edit.kind === "drop") this.#set(edit.key, undefined);
    if (!("resource" in edit)) return edit;
    let { resource } = edit;
    let size = bytesOf(resource);
    const old = this.#sizes.get(resource.key) ?? 0;
    const room = Math.max(MOST_BYTES - this.#bytes, 0) + old;
    if (size > room + MARK_BYTES) {
      const { message } = tooLarge(size, resource.urn);
      this.exceeded = new StackstepError("limit-exceeded", `${message}. It is recorded without its largest outputs`);
      resource = cutToFit(resource, room);
      size = bytesOf(resource, 0);
    }
    this.#set(resource.key, size);
    this.journalBytes += size;
    return { ...edit, resource };
  }
}

/** For a state that takes the place of another. Sealing a file's plaintext secrets makes it larger. */
export function storedBytes({ resources, pending }: Snapshot): number {
  return bytesOf(resources, 0, -3) + bytesOf(pending, 0, -4);
}
