// Evaluates the `fn::` functions, all but `fn::invoke`.
import { digest, withAssetHashes } from "../../model/assets.ts";
import { fromBase64, toBase64 } from "../../model/base64.ts";
import { cached } from "../../model/cached.ts";
import { toHex } from "../../model/hex.ts";
import { nameOf, typeOf } from "../../model/urn.ts";
import {
  ARCHIVE,
  ASSET,
  isArchive,
  isArray,
  isAsset,
  isPlainObject,
  isResourceReference,
  isSecret,
  reveal,
  SIGNATURE,
  secret,
  UNKNOWN,
  type Value,
} from "../../model/values.ts";
import { access, kindOfValue, outputOf } from "./access.ts";
import type { Call, Expression } from "./expressions.ts";
import { Abandoned, checkSize, computeFrom, derive, type Evaluated, type Frame, fail, once, spend } from "./frame.ts";
import { lengthInGraphemes } from "./graphemes.ts";
import { COSTS, MAX_ARCHIVE_BYTES, MAX_VALUE_SIZE } from "./limits.ts";
import { ITEM_SIZE, measure } from "./measure.ts";
import { fillIn, itemsNeeded } from "./stand-ins.ts";
import { display, fromUtf8, toJson, utf8 } from "./text-forms.ts";
import { STACK_REFERENCE } from "./tokens.ts";

const ESCAPED = /[<>&\u2028\u2029\p{Cc}\p{Cs}]/gu;

export async function callBuiltin(call: Call, args: readonly Evaluated[], frame: Frame): Promise<Evaluated> {
  const [first, second] = args as [Evaluated, Evaluated];
  switch (call.name) {
    case "fn::secret":
      return { ...first, value: secret(first.value) };
    case "fn::unsecret":
      checkSize(first.value, call, frame);
      return { ...first, value: reveal(first.value) };
    case "fn::length":
      return lengthOf(first) ?? computeFrom(args, call, frame, (values) => compute(call, values, args, frame));
    case "fn::select":
      return select(call, first, second, frame);
    case "fn::stackReference":
      return stackOutput(call, first, second, frame);
    case "fn::pulumiResourceName":
    case "fn::pulumiResourceType": {
      const { value } = first;
      if (!isResourceReference(value)) return wrongArgument(call, 0, "a resource", value, frame);
      return derive((call.name === "fn::pulumiResourceName" ? nameOf : typeOf)(value.urn), []);
    }
    default:
      return computeFrom(args, call, frame, (values) => compute(call, values, args, frame));
  }
}

const lengths = new WeakMap<object, number>();

/** Of a list or a map, which is not expanded for it. */
function lengthOf(whole: Evaluated): Evaluated | undefined {
  let { value } = whole;
  while (isSecret(value)) value = value.value;
  if (!isArray(value) && !isPlainObject(value)) return undefined;
  const collection = value;
  const measured = measure(whole.value);
  const length = measured.unknown ? UNKNOWN : cached(lengths, collection, () => Object.keys(collection).length);
  return derive(measured.secret ? secret(length) : length, [whole]);
}

function wrongArgument(call: Call, index: number, expected: string, found: Value, frame: Frame): never {
  const at = call.args[index] as Expression;
  return fail(frame, at, `\`${call.name}\` needs ${expected} here, not ${kindOfValue(found)}`);
}

async function compute(call: Call, values: readonly Value[], args: readonly Evaluated[], frame: Frame): Promise<Value> {
  const { name } = call;
  const { files, usages } = frame.run;
  const [value = null, other = null] = values;
  // A made-up value is passed over where a real one would be an error.
  const simulated = args.some((argument) => argument.simulated);
  const asText = (given: Value, index: number) =>
    typeof given === "string" || simulated ? display(given) : wrongArgument(call, index, "a string", given, frame);
  const text = (index = 0) => asText(values[index] ?? null, index);
  const list = (given: Value, index: number) =>
    isArray(given) ? given : wrongArgument(call, index, "a list", given, frame);
  const mention = (archive = false) => {
    const isHidden = args.some((argument) => measure(argument.value).secret);
    return { path: text(), archive, at: call.args[0], problems: frame.scope.body.problems, secret: isHidden };
  };
  const present = <T>(result: T | undefined): T => {
    if (result === undefined) throw new Abandoned();
    return result;
  };
  const file = async () => present(await files.read(mention())) as Uint8Array;
  // The arguments have been counted. This is for a result that may be much larger than they are.
  const grow = (size: number) => {
    if (size > MAX_VALUE_SIZE) fail(frame, call, "This text is too long", "limit-exceeded");
    spend(size, call, frame);
  };
  const counted = (bytes: Uint8Array) => {
    grow(bytes.length);
    return bytes;
  };

  switch (name) {
    case "fn::join": {
      const delimiter = value === null ? "" : text();
      const items = list(other, 1).map((item) => asText(item, 1));
      grow(delimiter.length * items.length);
      return items.join(delimiter);
    }
    case "fn::split": {
      const [delimiter, source] = [text(0), text(1)];
      const most = MAX_VALUE_SIZE / ITEM_SIZE;
      const parts = delimiter === "" ? Array.from(source.slice(0, 2 * most)) : source.split(delimiter, most);
      if (parts.length >= most) fail(frame, call, "This list is too long", "limit-exceeded");
      spend(parts.length * COSTS.item, call, frame);
      while (simulated && parts.length < itemsNeeded(usages.get(call))) parts.push(parts.at(-1) ?? "");
      return parts;
    }
    case "fn::toJSON":
      grow(escapesIn(value));
      return toJson(value);
    case "fn::toBase64":
      return toBase64(counted(utf8(text())));
    case "fn::fromBase64":
      return (
        decodeBase64(text()) ?? (simulated ? text() : fail(frame, call.args[0], "This is not UTF-8 text in base64"))
      );
    case "fn::sha1":
      return toHex(await digest("SHA-1", utf8(text())));
    case "fn::length":
      if (typeof value === "string") return lengthInGraphemes(value);
      return wrongArgument(call, 0, "a list, a map or a string", value, frame);
    case "fn::singleOrNone": {
      const items = list(value, 0);
      if (items.length > 1 && !simulated)
        fail(frame, call.args[0], `The list has ${items.length} items, not one or none`);
      return items[0] ?? null;
    }
    case "fn::readFile":
      return new TextDecoder("utf-8", { ignoreBOM: true }).decode(counted(await file()));
    case "fn::filebase64":
      return toBase64(counted(await file()));
    case "fn::filebase64sha256":
      return toBase64(await files.sha256(await file()));
    case "fn::fileAsset":
    case "fn::fileArchive":
      return present(await files.member(mention(name === "fn::fileArchive")));
    case "fn::stringAsset":
      return withAssetHashes({ [SIGNATURE]: ASSET, text: text() });
    case "fn::remoteAsset":
    case "fn::remoteArchive":
      return { [SIGNATURE]: name === "fn::remoteAsset" ? ASSET : ARCHIVE, uri: text() };
    default:
      if (isPlainObject(value) && Object.values(value).every((member) => isAsset(member) || isArchive(member))) {
        return (
          (await files.archive(value)) ??
          fail(frame, call, `This archive is larger than the limit of ${MAX_ARCHIVE_BYTES} bytes`, "limit-exceeded")
        );
      }
      return fail(frame, call.args[0], `\`${name}\` needs a map of assets and archives`);
  }
}

function decodeBase64(text: string): string | undefined {
  const compact = text.replace(/[\r\n]/g, "");
  const isBase64 = compact.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(compact);
  return isBase64 ? fromUtf8(fromBase64(compact)) : undefined;
}

/** How many characters JSON's escapes add, at most. */
function escapesIn(value: Value): number {
  if (typeof value === "object" && value !== null) {
    const parts = isArray(value) ? value : Object.entries(value).flat();
    return parts.reduce<number>((sum, part) => sum + escapesIn(part), 0);
  }
  let added = 0;
  if (typeof value === "string") while (ESCAPED.test(value)) added += "u0000".length;
  return added;
}

async function select(call: Call, index: Evaluated, list: Evaluated, frame: Frame): Promise<Evaluated> {
  const items = isSecret(list.value) ? list.value.value : list.value;
  const chosen = await computeFrom([index], call, frame, async ([given = null]) => {
    let position = index.simulated && typeof given !== "number" ? 0 : given;
    if (typeof position !== "number" || !Number.isInteger(position) || position < 0) {
      return fail(frame, call.args[0], "`fn::select` needs an index that is a whole number from 0");
    }
    const isComputed = call.args[0].kind !== "literal";
    if (isArray(items) && (index.simulated || (list.simulated && isComputed))) position %= items.length || 1;
    const { value } = await access(list, [position], call, frame);
    return measure(list.value).secret ? secret(value) : value;
  });
  return derive(chosen.value, [index, list]);
}

async function stackOutput(call: Call, stack: Evaluated, output: Evaluated, frame: Frame): Promise<Evaluated> {
  const { run } = frame;
  const name = stack.value;
  if (typeof name !== "string" || stack.reads.length > 0) return wrongArgument(call, 0, "a plain string", name, frame);
  const request = { type: STACK_REFERENCE, name, id: name, inputs: { name }, parent: run.root.urn };
  const { urn, outputs } = await once(run, `stack ${name}`, () => run.monitor.readResource(request));
  const all = outputOf({ urn, id: name, outputs, open: false, providers: {} }, "outputs", run);
  const chosen = await computeFrom([output], call, frame, async ([key = null]) => {
    if (typeof key !== "string") return wrongArgument(call, 1, "a string", key, frame);
    const { value } = await access(all, [key], call, frame);
    if (!run.placeholders) return value;
    return fillIn(
      value,
      run.usages.get(call) ?? {},
      (path, shape) => run.standIn?.(STACK_REFERENCE, name, path, shape) ?? null,
      [key],
    );
  });
  return derive(chosen.value, [all, output]);
}
