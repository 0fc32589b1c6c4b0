// Adds to a drawn scenario what the recorded CLI lacks: hooks, transforms, auto-naming and runs of the program.
export const LATER_FEATURES = ["hooks", "transforms", "volatile", "autonaming", "runProgram"];

const MOMENTS = ["beforeCreate", "afterCreate", "beforeUpdate", "afterUpdate", "beforeDelete", "afterDelete"];

/** `author` gives the draws. Most scenarios get nothing, so that hooks do not hide the plain paths. */
export function withLaterFeatures(scenario, author) {
  const { may, pick, draw } = author;
  const [hooks, transforms, volatile, autonaming, runProgram] = LATER_FEATURES.map((feature) =>
    may(feature, feature === "runProgram" ? 50 : 15),
  );
  const hooksOf = () => ({
    [pick(MOMENTS)]: [pick(["note", "early", "note", "shrugs", "fails"])],
    [pick(MOMENTS)]: ["note"],
    onError: [pick(["twice", "never"])],
  });
  const changes = () =>
    pick([{ inputs: { value: 5 } }, { inputs: { key: 5 } }, { options: { deleteBeforeReplace: true } }]);
  /** By the number that ends a name, so that a resource keeps them from run to run. */
  const extras = new Map();
  const extend = (entry) => {
    if (entry.throw || entry.kind === "read") return entry;
    const number = /\d+$/.exec(entry.name)[0];
    if (!extras.has(number))
      extras.set(number, {
        hooks: hooks && draw(2) ? hooksOf() : undefined,
        transforms: transforms && draw(2) ? [changes()] : undefined,
        isVolatile: volatile && draw(2) && author.isObject(entry) && !entry.import,
      });
    const { isVolatile, ...options } = extras.get(number);
    return { ...entry, ...options, ...(isVolatile && { inputs: { ...entry.inputs, volatile: true } }) };
  };

  const keepsHooks = (hooks && draw(4) < 3) || undefined;
  let latest = [];
  const runs = scenario.runs.map((run, index) => {
    const program = run.program?.map(extend);
    latest = program ?? latest;
    const config = autonaming ? { ...run.config, "pulumi:autonaming": { mode: "verbatim" } } : run.config;
    const extended = { ...run, program, config, keepsHooks, failTimes: hooks && run.fail && draw(2) ? 1 : undefined };
    if (!runProgram || (program && !run.options?.refresh)) return extended;
    // A refresh or a destroy may come after edits that were never deployed.
    const edited = scenario.runs
      .slice(index)
      .find((later) => later.program)
      ?.program.map(extend);
    return { ...extended, program: program ?? edited ?? latest, options: { ...run.options, runProgram: true } };
  });
  // The last update may never happen, so that the destroy's program differs from the state.
  const last = runs.findLastIndex(({ op }) => op === "up");
  if (runProgram && last > 0 && draw(3) === 2)
    runs[last] = {
      ...runs[last],
      op: "refresh",
      policies: undefined,
      options: { ...runs[last].options, replace: undefined, runProgram: true },
    };
  return { ...scenario, runs: JSON.parse(JSON.stringify(runs)) };
}
