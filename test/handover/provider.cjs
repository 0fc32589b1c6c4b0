// The plugin that both engines use, on Pulumi's own SDK. An entry's outputs are its inputs and a secret token.
const { isDeepStrictEqual } = require("node:util");
const { provider, runtime } = require("@pulumi/pulumi");

const secret = (value) => ({ [runtime.specialSigKey]: runtime.specialSecretSig, value });
const outputsOf = (inputs) => ({ ...inputs, token: secret(`token-of-${inputs.name}`) });

provider.main(
  {
    version: "1.0.0",
    schema: JSON.stringify({
      name: "vault",
      version: "1.0.0",
      resources: {
        "vault:index:Entry": {
          inputProperties: { name: { type: "string" }, value: { $ref: "pulumi.json#/Any" } },
          properties: { name: { type: "string" }, value: { $ref: "pulumi.json#/Any" }, token: { type: "string" } },
        },
      },
    }),
    check: async (_urn, _olds, inputs) => ({ inputs }),
    diff: async (_id, _urn, olds, news) => ({ changes: !isDeepStrictEqual(olds, outputsOf(news)) }),
    create: async (_urn, inputs) => ({ id: inputs.name, outs: outputsOf(inputs) }),
    update: async (_id, _urn, _olds, news) => ({ outs: outputsOf(news) }),
    delete: async () => {},
  },
  process.argv.slice(2),
);
