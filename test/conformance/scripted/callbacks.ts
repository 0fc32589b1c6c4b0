// The hooks and transforms that a scripted program can name. The recorded CLI has neither.
const HOOKS = {
  note: {},
  early: { onDryRun: true },
  fails: { fails: true },
  shrugs: { fails: true, ignoreErrors: true },
};
/** How many failures each error hook retries. */
const ERROR_HOOKS = { never: 0, twice: 2, always: Number.POSITIVE_INFINITY };

/** `note` hears of each call, as "<hook> <resource>". */
export async function registerHooks(monitor, note = () => {}) {
  for (const [hook, { fails, ...options }] of Object.entries(HOOKS)) {
    const run = async (request) => {
      note(`${hook} ${request.name}`, request);
      if (fails) throw new Error("scripted hook failure");
    };
    await monitor.registerCallback({ kind: "hook", name: hook, run, ...options });
  }
  for (const [hook, times] of Object.entries(ERROR_HOOKS)) {
    const run = async (request) => {
      note(`${hook} ${request.name}`, request);
      return request.errors.length <= times;
    };
    await monitor.registerCallback({ kind: "error-hook", name: hook, run });
  }
}

/** A transform that lays these inputs and options over those of each `Thing`. */
export const registerTransform = (monitor, changes, kind = "transform") =>
  monitor.registerCallback({
    kind,
    run: async ({ type, inputs, options }) =>
      type.endsWith(":Thing")
        ? { inputs: { ...inputs, ...changes.inputs }, options: { ...options, ...changes.options } }
        : undefined,
  });
