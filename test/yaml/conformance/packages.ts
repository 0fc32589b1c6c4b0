// What each stand-in package declares and does. A resource with no `make` gives its inputs back.
import { isSecret, mapValues, reveal, secret, UNKNOWN } from "../../../src/model/values.ts";

const flag = { takes: { value: "boolean" } };
const text = { takes: { value: "string" } };
const hidden = (is) => ({ is, secret: true });
const optional = (fields) => Object.fromEntries(Object.entries(fields).map(([key, type]) => [`${key}?`, type]));
const alike = (names, member) => Object.fromEntries(names.map((name) => [name, member]));
const one = (Resource, types) => ({ resources: { Resource }, types });
const answers = (takes, run) => ({
  takes,
  gives: { result: "string" },
  run: (args) => ({ result: run(reveal(args)) }),
});

const SCALARS = { boolean: "boolean", float: "number", integer: "integer", string: "string" };
const PRIMITIVES = { ...SCALARS, numberArray: "[number]", booleanMap: "{boolean}" };
const Inner = { ...SCALARS, boolArray: "[boolean]", stringMap: "{string}" };
const NESTED = { Inner, Data: { ...Inner, innerData: "Inner", "innerDataList?": "[Inner]" } };
const CUSTOM = "/component/v13.3.7/schema.json#/resources/component:index:Custom";
const FOREIGN_ENUM = "/enum/v30.0.0/schema.json#/types/enum:index:Word";
const myInvoke = answers(text.takes, ({ value }) => `${value} world`);

/** `string1`, `listInt2`, `objSecretBool3` and so on. */
function settings() {
  const [fields, types] = [{}, {}];
  const upper = (word) => word[0].toUpperCase() + word.slice(1);
  for (const [kind, is] of Object.entries({ string: "string", bool: "boolean", int: "integer", num: "number" })) {
    for (const isHidden of [false, true]) {
      const base = isHidden ? `secret${upper(kind)}` : kind;
      types[upper(base)] = { [isHidden ? "secretX?" : "x?"]: { is, secret: isHidden } };
      for (const [form, type] of Object.entries({ "": is, list: `[${is}]`, map: `{${is}}`, obj: upper(base) })) {
        for (const n of [1, 2, 3]) fields[`${form ? form + upper(base) : base}${n}?`] = { is: type, secret: isHidden };
      }
    }
  }
  const toSecret = { takes: fields, gives: fields, run: (args) => mapValues(args, secret) };
  return { provider: { takes: fields }, types, functions: { toSecret }, resources: { ConfigFetcher: {} } };
}

/** No create ends until three have begun, so it only succeeds if they run together. */
function blocking() {
  const waiting = [];
  const make = (inputs, { preview }) =>
    preview
      ? inputs
      : new Promise((resolve, reject) => {
          const timer = setTimeout(reject, 20_000, new Error("the creates did not run together"));
          waiting.push(() => resolve(clearTimeout(timer) ?? inputs));
          if (waiting.length === 3) for (const release of waiting) release();
        });
  return { resources: { Block: { make } } };
}

/** A package that takes its members' names and outputs from its parameter. */
function parameterized(value) {
  const gives = { parameterValue: "string" };
  const make = (_, { config }) => ({ parameterValue: [value, config.text].filter(Boolean).join(" ") });
  const construct = async () => ({ parameterValue: `${value}Component` });
  const run = ({ input }) => ({ output: input + value });
  return {
    provider: { takes: { "text?": "string" } },
    resources: { [value]: { gives, make }, [`${value}Component`]: { gives, construct } },
    functions: { [`do${value}`]: { takes: { input: "string" }, gives: { output: "string" }, run } },
  };
}

const child = (context, value) => context.child("component:index:Custom", { value }, "13.3.7");

/** By the plugin's name. A function is given the package's parameter, and makes what must not be shared. */
export const PACKAGES = {
  simple: one(flag),
  alpha: one(flag),
  "any-handled": one({ takes: { value: "any" } }),
  constant: one({ takes: { kind: { is: "string", const: "Constant" } } }),
  namespaced: one({ takes: { ...flag.takes, "resourceRef?": CUSTOM } }),
  "primitive-ref": one({ takes: { data: "Inner" } }, NESTED),
  "ref-ref": one({ takes: { data: "Data" } }, NESTED),
  plain: one({ takes: { data: "Data", "nonPlainData?": "Data", "dataList?": "[Inner]" } }, NESTED),
  fail_on_create: one({ ...flag, make: () => Promise.reject(new Error("failed create")) }),
  primitive: {
    ...one({ takes: PRIMITIVES }),
    functions: { invoke: { takes: PRIMITIVES, gives: PRIMITIVES, run: (args) => args } },
  },
  names: { resources: alike(["ResMap", "ResArray", "ResList", "ResResource", "mod:Res", "mod/nested:Res"], flag) },
  keywords: {
    resources: alike(["SomeResource", "lambda:SomeResource", "module:Lambda"], {
      takes: alike(["builtins", "lambda", "property"], "string"),
    }),
  },
  camelNames: {
    resources: {
      "CoolModule:SomeResource": {
        takes: { theInput: "boolean", "resourceName?": "string" },
        gives: { theOutput: "boolean", "resourceName?": "string" },
        make: ({ theInput, ...rest }) => ({ theOutput: theInput, ...rest }),
      },
    },
  },
  "asset-archive": {
    resources: { AssetResource: { takes: { value: "asset" } }, ArchiveResource: { takes: { value: "archive" } } },
  },
  large: { resources: { String: { ...text, make: ({ value }) => ({ value: value.repeat(9_532_509) }) } } },
  output: one({
    takes: { value: "number" },
    gives: { value: "number", output: "string" },
    make: ({ value }, { preview }) => ({ value, output: preview ? UNKNOWN : "hello".repeat(value) }),
  }),
  bytesource: one({
    takes: { base64: "string" },
    gives: { base64: "string", bytes: "string" },
    make: () => Promise.reject(new Error("the engine did not offer to take strings that are not UTF-8")),
  }),
  bytesink: one({ takes: { bytes: "string", expectBase64: "string" } }),
  replaceonchanges: {
    resources: {
      ResourceA: { takes: { ...flag.takes, "replaceProp?": { is: "boolean", replaceOnChanges: true } } },
      ResourceB: flag,
    },
  },
  nestedobject: {
    types: { Detail: { key: "string", value: "string" } },
    resources: {
      Receiver: { takes: { details: "[Detail]" } },
      MapContainer: { takes: { tags: "{string}" } },
      Target: { takes: { name: "string" } },
    },
  },
  secret: one(
    {
      takes: {
        ...{ public: "string", private: hidden("string"), publicData: "Data", privateData: hidden("Data") },
        ...{ privateArray: hidden("[string]"), privateMap: hidden("{string}") },
        ...{ privateDataArray: hidden("[Data]"), privateDataMap: hidden("{Data}") },
      },
    },
    { Data: { public: "string", private: hidden("string") } },
  ),
  enum: {
    types: {
      ...{ Count: [1, 2], Word: ["one", "two"], Fraction: [0.1, 1] },
      Phrase: ["A Value With Spaces.", "It's got apostrophes"],
      Holder: optional({ size: "Count", color: "Word" }),
    },
    resources: {
      ...alike(["Res", "mod:Res", "mod/nested:Res"], { takes: optional({ intEnum: "Count", stringEnum: "Word" }) }),
      Deluxe: {
        takes: optional({
          ...{ numberEnum: "Fraction", wordyEnum: "Phrase", arrayOfEnum: "[Word]", mapOfEnum: "{Count}" },
          ...{ holder: "Holder", unionEnum: "Phrase|string" },
        }),
      },
    },
  },
  extenumref: { resources: { Sink: { takes: { "stringEnum?": FOREIGN_ENUM } } } },
  docs: {
    ...one({
      takes: { in: "boolean", externalEnum: FOREIGN_ENUM },
      gives: { in: "boolean", out: "boolean", externalEnum: FOREIGN_ENUM, data: "{string}" },
      make: (inputs) => ({ ...inputs, out: !inputs.in, data: { state: "internal data" } }),
    }),
    functions: { fun: { takes: { in: "boolean" }, gives: { out: "boolean" }, run: (args) => ({ out: !args.in }) } },
  },
  union: {
    types: { Right: ["Listen", "Manage", "Send"], Blob: ["Block", "Append", "Page"] },
    resources: {
      Example: {
        takes: optional({
          ...{ stringOrIntegerProperty: "string|integer", mapMapUnionProperty: "{{string|[string]}}" },
          ...{ stringEnumUnionListProperty: "[string|Right]", typedEnumProperty: "string|Blob" },
        }),
      },
      EnumOutput: {
        takes: { name: "string" },
        gives: { name: "string", type: "string" },
        make: (inputs) => ({ ...inputs, type: "Block" }),
      },
    },
  },
  "discriminated-union": {
    types: {
      One: { discriminantKind: { is: "string", const: "variant1" }, "field1?": "string" },
      Two: { discriminantKind: { is: "string", const: "variant2" }, "field2?": "string" },
    },
    resources: { Example: { takes: optional({ unionOf: "One|Two", arrayOfUnionOf: "[One|Two]" }) } },
  },
  config: {
    ...one({ takes: { text: "string" } }),
    provider: {
      takes: { name: "string", "pluginDownloadURL?": "string" },
      gives: { name: "string", "pluginDownloadURL?": "string", version: "string" },
    },
  },
  "config-grpc": settings,
  sync: blocking,
  parameterized,
  extbase: { resources: { Base: { gives: { baseValue: "string" }, make: () => ({ baseValue: "base" }) } } },

  "output-only-invoke": { functions: { myInvoke } },
  "simple-invoke": {
    resources: { StringResource: { takes: { text: "string" }, make: () => ({ text: "Goodbye" }) } },
    functions: {
      myInvoke,
      unit: answers({}, () => "Hello world"),
      secretInvoke: {
        takes: { value: "string", "secretResponse?": "boolean" },
        gives: { response: "string", secret: "boolean" },
        run({ value, secretResponse }) {
          const response = `${reveal(value)} world`;
          return {
            response: reveal(secretResponse) || isSecret(value) ? secret(response) : response,
            secret: secretResponse,
          };
        },
      },
    },
  },
  "multi-argument-invoke": {
    functions: {
      multiArgumentInvoke: answers({ first: "string", "second?": "string" }, ({ first, second }) =>
        second ? `${first} ${second}` : first,
      ),
    },
  },
  "simple-invoke-with-scalar-return": {
    functions: { myInvokeScalar: { ...text, gives: "boolean", run: () => ({ result: true }) } },
  },
  "scalar-returns": {
    functions: {
      invokeSecret: { ...text, gives: "number", run: ({ value }) => ({ return: secret(value.length) }) },
      invokeArray: {
        ...text,
        gives: "[boolean]",
        run: ({ value }) => ({ any: [...value].map((c) => /[aeiou]/.test(c)) }),
      },
      invokeMap: {
        ...text,
        gives: "{string}",
        run: ({ value }) => ({ result: (value === "secret" ? secret : reveal)({ value: `${value} world` }) }),
      },
    },
  },
  "any-type-function": {
    functions: {
      dynListToDyn: {
        takes: { "inputs?": "[any]" },
        gives: { result: "any" },
        run: () => ({ result: { resultProperty: "resultValue" } }),
      },
    },
  },

  component: {
    resources: {
      Custom: text,
      ComponentCallable: { ...text, construct: (inputs, context) => child(context, inputs.value).then(() => inputs) },
      ComponentCustomRefOutput: {
        ...text,
        gives: { value: "string", ref: CUSTOM },
        construct: async ({ value }, context) => ({ value, ref: await child(context, value) }),
      },
      ComponentCustomRefInputOutput: {
        takes: { inputRef: CUSTOM },
        gives: { inputRef: CUSTOM, outputRef: CUSTOM },
        async construct({ inputRef }, context) {
          return { inputRef, outputRef: await child(context, (await context.stateOf(inputRef)).value) };
        },
      },
    },
  },
  plaincomponent: {
    types: { Settings: { enabled: "boolean", tags: "{string}" } },
    resources: {
      Custom: text,
      Component: {
        takes: { name: "string", settings: "Settings" },
        gives: { label: "string" },
        async construct({ name, settings }, context) {
          const label = settings.enabled ? name : "disabled";
          await context.child("plaincomponent:index:Custom", { value: label }, "36.0.0");
          return { label };
        },
      },
    },
  },
  "conformance-component": {
    resources: {
      Simple: {
        ...flag,
        construct: (inputs, { child }) => child("simple:index:Resource", { value: false }, "2.0.0").then(() => inputs),
      },
    },
  },
  "builtin-info-component": {
    resources: {
      BuiltinInfo: {
        gives: alike(["organization", "project", "stack"], "string"),
        construct: async (_, { run: { organization, project, stack } }) => ({ organization, project, stack }),
      },
    },
  },
};
