// Draws a series of runs on a stack: programs, edits, options and failures, in the form of a case without `expect`.
import fc from "fast-check";
import { LATER_FEATURES, withLaterFeatures } from "./callback-draws.ts";
import { labelsUsedBy } from "./scripted/program.ts";

const THING = "test:index:Thing";
const PROVIDER = "pulumi:providers:test";
const CUSTOM_TYPES = [THING, THING, THING, THING, "test:index:Coarse", "test:index:Opaque", "legacy:index:Thing"];

/** What the Pulumi CLI that records the cases does not have. */
export const UNRECORDABLE = [
  ...LATER_FEATURES,
  "replaceWith",
  "replacementTrigger",
  "hideDiffs",
  "exclude",
  "ignoreProtect",
];

/** `without` names options, edits and failures that are not to be drawn. Zeros draw the plainest case, so it shrinks well. */
export const scenarios = (without = []) =>
  fc
    .array(fc.noBias(fc.nat(999)), { minLength: 400, maxLength: 400 })
    .map((choices) =>
      withLaterFeatures(new Author(choices, without).scenario(), new Author(choices.toReversed(), without)),
    );

class Author {
  program = [];
  config = {};
  names = 0;
  /** Objects that exist before the stack does, for reads and imports. */
  outside = {};

  constructor(choices, without) {
    let next = 0;
    this.draw = (count) => (choices[next++] ?? 0) % count;
    this.may = (feature, percent) => this.draw(100) >= 100 - percent && !without.includes(feature);
    this.without = without;
  }

  pick = (items) => items[this.draw(items.length || 1)];
  isObject = (entry) => entry.kind !== "component" && entry.type !== PROVIDER;

  scenario() {
    for (let count = 2 + this.draw(6); count > 0; count--) this.add();
    const runs = [this.run({ op: "up", program: structuredClone(this.program) })];
    for (let count = 1 + this.draw(4); count > 0; count--) runs.push(...this.nextRuns());
    if (this.may("destroy", 50))
      runs.push(this.run({ op: "destroy", options: this.options(true), fail: this.failure(["delete"]) }));
    return { about: "Drawn at random.", runs: JSON.parse(JSON.stringify(runs)) };
  }

  run(fields) {
    const cloud = { ...this.outside, ...fields.cloud };
    this.outside = {};
    const present = (object) => (Object.keys(object ?? {}).length > 0 ? object : undefined);
    return { ...fields, cloud: present(cloud), config: present({ ...this.config }), options: present(fields.options) };
  }

  nextRuns() {
    if (this.may("refresh", 12))
      return [this.run({ op: "refresh", cloud: this.drift(), fail: this.failure(["read"]) })];
    for (let count = 1 + this.draw(4); count > 0; count--) this.edit();
    const program = structuredClone(this.program);
    if (this.may("throw", 5)) program.splice(this.draw(program.length + 1), 0, { throw: true });
    const options = this.options(false);
    const fail = this.failure(["create", "update", "delete", "check", "diff", "init", "create"]);
    const policies = this.may("policies", 6) ? [this.policy()] : undefined;
    const up = { op: "up", program, options, fail, policies };
    const cloud = options.refresh ? this.drift() : undefined;
    return this.may("preview", 50)
      ? [this.run({ ...up, op: "preview", cloud }), this.run(up)]
      : [this.run({ ...up, cloud })];
  }

  policy() {
    const level = this.pick(["advisory", "mandatory", "remediate"]);
    return { name: "rule", level, property: "value", forbids: this.draw(4), becomes: 9 };
  }

  options(destroying) {
    const some = () => [`**::${this.pick(this.program)?.name}`];
    const options = {};
    if (this.may("targets", 18))
      Object.assign(options, { targets: some(), targetDependents: this.may("targetDependents", 70) || undefined });
    else if (this.may("exclude", 6))
      Object.assign(options, { exclude: some(), excludeDependents: this.may("excludeDependents", 50) || undefined });
    if (!destroying && this.may("replace", 12)) options.replace = some();
    if (this.may("refreshFirst", 8)) options.refresh = true;
    if (this.may("continueOnError", 12)) options.continueOnError = true;
    if (this.may("ignoreProtect", 6)) options.ignoreProtect = true;
    if (destroying && !options.targets && this.may("exclude", 10) && !options.ignoreProtect)
      options.excludeProtected = true;
    return options;
  }

  failure(kinds) {
    const kind = this.pick(kinds);
    const victim = this.pick(this.program.filter(this.isObject));
    return this.may(`fail-${kind}`, 25) && victim ? { [victim.name]: kind } : undefined;
  }

  drift() {
    const victim = this.pick(this.program.filter((entry) => this.isObject(entry) && !entry.kind && !entry.import));
    return victim && { [`${victim.name}-1`]: this.pick([{ value: 77 }, null, { key: 78 }, { tags: { x: 5, y: 5 } }]) };
  }

  value(earlier) {
    const source = this.pick(earlier.filter(this.isObject));
    if (source && this.may("reference", 45))
      return { $ref: `${source.name}.${this.pick(["arn", "id", "revision", "arn"])}` };
    return this.may("secret", 10) ? { $secret: this.draw(4) } : this.draw(4);
  }

  add() {
    const at = this.program.length - (this.may("insert", 25) ? this.draw(this.program.length + 1) : 0);
    const earlier = this.program.slice(0, at);
    const entry = { name: `r${++this.names}` };
    if (this.may("provider", 10)) Object.assign(entry, { type: PROVIDER, inputs: { region: `${entry.name}-east` } });
    else if (this.may("component", 14))
      Object.assign(entry, { kind: "component", type: this.pick(["my:index:Site", "my:index:Group"]), inputs: {} });
    else if (this.may("read", 5)) Object.assign(entry, { kind: "read", id: this.existing(entry) });
    else if (this.may("import", 5))
      Object.assign(entry, { import: this.existing(entry), inputs: { key: 1, value: 1 } });
    else {
      Object.assign(entry, {
        type: this.pick(CUSTOM_TYPES),
        inputs: { key: this.value(earlier), value: this.value(earlier) },
      });
      if (this.may("tags", 40)) entry.inputs.tags = { x: 1, y: 1 };
      for (let count = this.draw(3); count > 0; count--) this.toggle(entry, earlier);
    }
    if (this.may("parent", 35)) entry.parent = this.pick(earlier.filter(({ type }) => type !== PROVIDER))?.name;
    if (entry.parent && this.may("prefix", 50)) entry.name = `${entry.parent}-${entry.name}`;
    this.program.splice(at, 0, entry);
  }

  existing(entry) {
    const id = `x-${entry.name}-${++this.names}`;
    this.outside[id] = { name: id, key: 1, value: 1 };
    return id;
  }

  toggle(entry, earlier) {
    const other = this.pick(earlier)?.name;
    const provider = entry.type?.startsWith("legacy")
      ? undefined
      : this.pick(earlier.filter(({ type }) => type === PROVIDER))?.name;
    const [option, value] = this.pick([
      ["deleteBeforeReplace", true],
      ["deleteBeforeReplace", this.draw(4) < 3],
      ["dependsOn", other && [other]],
      ["provider", provider],
      ["provider", provider],
      ["ignoreChanges", [this.pick(["tags", "tags.x"])]],
      ["ignoreChanges", [this.pick(["tags.x", "value", "key", "*"])]],
      ["replaceOnChanges", [this.pick(["tags", "tags.y"])]],
      ["replaceOnChanges", [this.pick(["tags.y", "value", "*"])]],
      ["additionalSecretOutputs", ["arn"]],
      ["retainOnDelete", true],
      ["exclusive", true],
      this.pick([
        ["protect", true],
        ["deletedWith", other],
        ["customTimeouts", { create: "5m" }],
        ["version", `${1 + this.draw(2)}.0.0`],
      ]),
      this.pick([
        ["replaceWith", other && [other]],
        ["replacementTrigger", this.draw(3)],
        ["hideDiffs", ["tags"]],
      ]),
      this.pick([
        ["deletedWith", other],
        ["replaceWith", other && [other]],
      ]),
    ]);
    if (this.without.includes(option)) return;
    const holder = option === "exclusive" ? entry.inputs : entry;
    holder[option] = holder[option] === undefined || option === "replacementTrigger" ? value : undefined;
    if (holder[option] === undefined) delete holder[option];
  }

  edit() {
    const entry = this.pick(this.program);
    const earlier = this.program.slice(0, this.program.indexOf(entry));
    if (!entry || this.may("add", 12)) return this.add();
    if (this.may("remove", 12)) return this.remove(entry);
    if (this.may("rename", 12) && entry.kind !== "read") return this.rename(entry);
    if (this.may("reparent", 5) && entry.kind !== "read") return this.reparent(entry, earlier);
    if (entry.kind === "component" && this.may("retype", 25)) return this.retype(entry);
    if (this.may("config", 3)) this.config[`test:${this.pick(["region", "label"])}`] = `c${this.draw(3)}`;
    else if (entry.type === PROVIDER) this.editProvider(entry, earlier);
    else if (entry.kind === "component") entry.inputs = { value: this.value(earlier) };
    else if (entry.kind === "read") this.editRead(entry);
    else if (entry.import && this.may("unimport", 60)) delete entry.import;
    else if (this.may("option", 20)) this.toggle(entry, earlier);
    else if (entry.inputs.tags && this.may("tags", 35)) entry.inputs.tags[this.pick(["x", "y"])] = this.draw(4);
    else entry.inputs[this.pick(["key", "value", "key"])] = this.value(earlier);
  }

  editProvider(entry, earlier) {
    if (this.may("providerOption", 15)) entry.deleteBeforeReplace = true;
    if (this.may("providerReference", 15)) entry.inputs.label = this.value(earlier);
    else entry.inputs[this.pick(["region", "label"])] = `${entry.name}-${this.draw(3)}`;
  }

  editRead(entry) {
    if (this.draw(2) === 0) entry.id = this.existing(entry);
    else Object.assign(entry, { kind: undefined, id: undefined, inputs: { key: 1, value: 1 } });
  }

  remove(entry) {
    const users = this.program.filter((user) => labelsUsedBy(user).includes(entry.name));
    this.program = this.program.filter((other) => other !== entry);
    for (const user of users) {
      if (user.parent === entry.name && this.program.includes(user)) this.remove(user);
      else this.relink(user, entry.name, undefined);
    }
  }

  rename(entry) {
    const former = entry.name;
    entry.name = `r${++this.names}`;
    if (this.may("alias", 80)) entry.aliases = [...(entry.aliases ?? []), { name: former }];
    this.passName(entry, former);
  }

  /** Children that are named after their parent take its new name, and need no alias. */
  passName(entry, former) {
    for (const user of this.program) this.relink(user, former, entry.name);
    for (const child of this.program) {
      const { parent, name } = child;
      if (parent !== entry.name || !name.startsWith(`${former}-`)) continue;
      child.name = entry.name + name.slice(former.length);
      this.passName(child, name);
    }
  }

  retype(entry) {
    if (this.may("alias", 80)) entry.aliases = [...(entry.aliases ?? []), { type: entry.type }];
    entry.type = `my:index:Kind${++this.names}`;
  }

  reparent(entry, earlier) {
    if (this.may("alias", 80)) entry.aliases = [...(entry.aliases ?? []), { urn: this.urnOf(entry) }];
    entry.parent = entry.parent ? undefined : this.pick(earlier.filter(({ type }) => type !== PROVIDER))?.name;
  }

  urnOf(entry) {
    const types = [];
    for (let at = entry; at; at = this.program.find(({ name }) => name === at.parent)) types.unshift(at.type ?? THING);
    return `${types.join("$")}::${entry.name}`;
  }

  relink(user, from, to) {
    for (const option of ["parent", "provider", "deletedWith"]) if (user[option] === from) user[option] = to;
    for (const option of ["dependsOn", "replaceWith"]) if (user[option]?.includes(from)) user[option] = to && [to];
    for (const [key, value] of Object.entries(user.inputs ?? {})) {
      if (value?.$ref?.startsWith(`${from}.`)) user.inputs[key] = to ? { $ref: value.$ref.replace(from, to) } : 8;
    }
  }
}
