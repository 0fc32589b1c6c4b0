// Engine events to and from the JSON of `pulumi up --event-log` and `--json`.
import { type ErrorCode, hasCode, StackstepError } from "../model/errors.ts";
import type { EngineEvent, EventBody } from "../model/events.ts";
import { isArray, isObject, type Properties, type Value } from "../model/values.ts";
import {
  type Codec,
  constant,
  expected,
  flag,
  Malformed,
  mapOf,
  nullable,
  number,
  object,
  omitEmpty,
  oneOf,
  optional,
  record,
  text,
  within,
} from "./codec.ts";
import { range, stepCodec, withOwnFields } from "./event-steps.ts";
import { describeMalformed, readJson } from "./json.ts";
import { checkSize } from "./limits.ts";
import { properties, strings } from "./resources.ts";
import { decodeText } from "./text.ts";
import { decodeValues, encodeValues } from "./values.ts";

type Kind = EventBody["kind"];
type Body<K extends Kind> = Extract<EventBody, { kind: K }> & { color?: undefined };

// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with an escape
const stripAnsi = (message: string) => message.replace(/\x1b\[[0-9;]*[mK]/g, "");

/** The model's messages are plain. Pulumi's end in a line break, and may hold its colour directives. */
const message: Codec<string> = {
  read: (raw) =>
    stripAnsi(text.read(raw))
      .replace(/<\{%[\w ]*%\}>/g, "")
      .replace(/\n$/, ""),
  write: (value) => `${stripAnsi(value)}\n`,
};

const color = constant("never");
const packOrigin = {
  urn: ["resourceUrn", optional(text)],
  pack: ["policyPackName", text],
  packVersion: ["policyPackVersion", text],
} as const;
const policyOrigin = { ...packOrigin, color, policy: ["policyName", text] } as const;
const policySummary = { ...packOrigin, passed: strings, failed: strings } as const;
const step = ["metadata", stepCodec] as const;

const PAYLOADS: { readonly [K in Kind]: readonly [string, Codec<Body<K>>] } = {
  cancel: ["cancelEvent", record({})],
  stdout: ["stdoutEvent", record<Body<"stdout">>({ message: text, color })],
  diagnostic: [
    "diagnosticEvent",
    withOwnFields<Body<"diagnostic">>(
      record<Body<"diagnostic">>({
        urn: optional(text),
        message,
        color,
        severity: oneOf(["debug", "info", "info#err", "warning", "error"]),
        ephemeral: optional(flag),
      }),
      record<Partial<Body<"diagnostic">>>({
        code: optional(text as Codec<ErrorCode>),
        range: omitEmpty(nullable(range)),
      }),
    ),
  ],
  "start-debugging": ["startDebuggingEvent", record<Body<"start-debugging">>({ config: properties })],
  "policy-violation": [
    "policyEvent",
    record<Body<"policy-violation">>({
      ...policyOrigin,
      message,
      level: ["enforcementLevel", text],
      severity: optional(text),
    }),
  ],
  "policy-remediation": [
    "policyRemediationEvent",
    record<Body<"policy-remediation">>({ ...policyOrigin, before: properties, after: properties }),
  ],
  "policy-load": ["policyLoadEvent", record({})],
  "policy-remediate-summary": ["policyRemediateSummaryEvent", record<Body<"policy-remediate-summary">>(policySummary)],
  "policy-analyze-summary": ["policyAnalyzeSummaryEvent", record<Body<"policy-analyze-summary">>(policySummary)],
  "policy-stack-summary": ["policyAnalyzeStackSummaryEvent", record<Body<"policy-stack-summary">>(policySummary)],
  error: ["errorEvent", record<Body<"error">>({ message: ["error", text] })],
  prelude: ["preludeEvent", record<Body<"prelude">>({ config: mapOf(text) })],
  summary: [
    "summaryEvent",
    record<Body<"summary">>({
      maybeCorrupt: flag,
      durationSeconds: { read: number.read, write: Math.ceil },
      counts: ["resourceChanges", mapOf(number)],
      policyPacks: ["PolicyPacks", mapOf(text)],
      preview: ["isPreview", { read: (raw) => (raw == null ? undefined : flag.read(raw)), write: (given) => given }],
      result: optional(text),
    }),
  ],
  "resource-pre": ["resourcePreEvent", record<Body<"resource-pre">>({ step, planning: omitEmpty(flag) })],
  "resource-outputs": ["resOutputsEvent", record<Body<"resource-outputs">>({ step, planning: omitEmpty(flag) })],
  "operation-failed": ["resOpFailedEvent", record<Body<"operation-failed">>({ step, status: number, steps: number })],
  progress: [
    "progressEvent",
    record<Body<"progress">>({
      type: text,
      id: text,
      message: text,
      completed: ["received", number],
      total: number,
      done: flag,
    }),
  ],
};

const KINDS = new Map(Object.entries(PAYLOADS).map(([kind, [field]]) => [field, kind as Kind]));
const envelope = record<{ sequence: number; timestamp: number }>({
  sequence: number,
  timestamp: { read: number.read, write: Math.floor },
});

/** Secrets are blinded unless `showSecrets` is set. */
export function toPulumiEvent(
  event: EngineEvent,
  options: { readonly showSecrets?: boolean | undefined } = {},
): Properties {
  if (!Object.hasOwn(PAYLOADS, event.kind)) {
    throw new StackstepError("unsupported", `${JSON.stringify(event.kind)} is not a kind of engine event`);
  }
  const [field, codec] = PAYLOADS[event.kind] as readonly [string, Codec<object>];
  const { [field]: extra, ...rest } = event.extra ?? {};
  // Pulumi gives a pack's version twice. An event that was read from a log has what the log had.
  const versionTag = "packVersion" in event && extra === undefined && { policyPackVersionTag: event.packVersion };
  const payload = { ...(codec.write({ ...event, extra }) as Properties), ...versionTag };
  const json = { ...(envelope.write({ ...event, extra: rest }) as Properties), [field]: payload };
  return encodeValues(json, options.showSecrets ? "show" : "blind") as Properties;
}

function readEvent(json: Value): EngineEvent {
  const source = isObject(json)
    ? (decodeValues(json, -5) as Properties)
    : expected("an event, which is an object,", json);
  const given = Object.keys(source).filter((key) => source[key] !== null);
  const [field, second] = given.filter((key) => KINDS.has(key));
  if (second) throw new Malformed(`one event is both a ${field} and a ${second}`);
  if (!field) {
    const unknown =
      given.find((key) => key.endsWith("Event")) ??
      ("sequence" in source && given.find((key) => isObject(source[key])));
    if (unknown) throw new Malformed(`${JSON.stringify(unknown)} is an unknown kind of event`, "unsupported");
    throw new Malformed("this is not an engine event: it has no field such as resourcePreEvent");
  }
  const kind = KINDS.get(field) as Kind;
  const { [field]: raw, ...rest } = source;
  const { extra: outer, ...head } = envelope.read(rest);
  const coloured = kind === "diagnostic" && isObject(raw) && typeof raw.message === "string";
  const payload = coloured ? { ...raw, message: stripAnsi(raw.message as string) } : raw;
  const { extra: inner, ...body } = within(field, () => PAYLOADS[kind][1].read(payload)) as { extra?: Properties };
  const own = inner ?? ("packVersion" in body ? {} : undefined);
  const extra = own ? { ...outer, [field]: own } : outer;
  return { kind, ...body, ...head, ...(extra && { extra }) } as EngineEvent;
}

/** An unknown kind fails with "unsupported", and a malformed field with "invalid-file". */
export function fromPulumiEvent(json: unknown): EngineEvent {
  try {
    return readEvent(json as Value);
  } catch (error) {
    throw error instanceof Malformed ? new StackstepError(error.code, describeMalformed(error)) : error;
  }
}

export interface EventLog {
  readonly events: readonly EngineEvent[];
  /** What was skipped, and why. */
  readonly notices: readonly string[];
}

/**
 * Reads one event a line, or one JSON list of events. For a viewer, unknown kinds and a last line that was cut short
 * are skipped with a notice. With `strict` they are errors.
 */
export function readEventLog(
  input: string | Uint8Array,
  { name = "The log", strict = false }: { readonly name?: string; readonly strict?: boolean } = {},
): EventLog {
  checkSize(input.length, name);
  const content = decodeText(input, name);
  if (!/\S/.test(content)) throw new StackstepError("invalid-file", `${name} is empty`);
  const events: EngineEvent[] = [];
  const notices: string[] = [];

  // A first line that only opens a bracket starts JSON that is spread over lines.
  if (/^\s*(\[|\{[ \t]*[\r\n])/.test(content)) {
    readJson(content, { name }, (json) => {
      const batch = isObject(json) && isArray(json.events) ? json.events : json;
      if (!isArray(batch)) return events.push(readEvent(object.read(batch)));
      for (const [i, item] of batch.entries()) {
        try {
          events.push(within(i, () => readEvent(item)));
        } catch (error) {
          if (strict || !(error instanceof Malformed) || error.code !== "unsupported") throw error;
          notices.push(`Skipped ${name}${describeMalformed(error)}`);
        }
      }
    });
    return { events, notices };
  }

  const lines = content.trimEnd().split(/\r\n?|\n/);
  for (const [i, line] of lines.entries()) {
    if (!/\S/.test(line)) continue;
    let parsed = false;
    try {
      readJson(line, { name, line: i + 1 }, (json) => {
        parsed = true;
        events.push(readEvent(json));
      });
    } catch (error) {
      const cutShort = !parsed && i === lines.length - 1 && events.length > 0 && line.startsWith("{");
      if (strict || !(cutShort || hasCode(error, "unsupported"))) throw error;
      notices.push(`Skipped ${(error as Error).message}`);
    }
  }
  return { events, notices };
}
