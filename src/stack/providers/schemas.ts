// The namespace's schemas: stored as they came, and parsed once for each engine.
import type { PackageSummary } from "../../api/schemas.ts";
import { StackstepError } from "../../model/errors.ts";
import { withoutV } from "../../model/versions.ts";
import type { PackageSchema } from "../../ports/packages.ts";
import { randomHex } from "../../store/cipher.ts";
import { SCHEMAS, schemaFileKey, schemaSummaryKey } from "../../store/layout.ts";
import { only, type Store, under } from "../../store/store.ts";

const BUILT_IN = "demo";

interface StoredSummary {
  readonly summary: PackageSummary;
  /** Changes with the file, so that a parsed schema can be checked without reading the file. */
  readonly stamp: string;
}

export const parse = async (file: string | Uint8Array): Promise<PackageSchema> =>
  (await import("../../providers/schema/parse.ts")).parseSchema(file);

const builtIn = async () => (await import("../../providers/simulation/teaching.ts")).teachingSchema();

const summaryOf = (schema: PackageSchema): PackageSummary => ({
  name: schema.name,
  version: schema.version,
  resources: schema.resourceTokens().length,
  functions: schema.functionTokens().length,
  builtIn: schema.name === BUILT_IN,
});

function refuseBuiltIn(name: string): void {
  if (name === BUILT_IN) throw new StackstepError("invalid-argument", `The schema of ${BUILT_IN} is built in`);
}

export class Schemas {
  /** Given for the life of this engine. They win over stored schemas, and over providers. */
  readonly overrides = new Map<string, PackageSchema>();
  readonly #store: Store;
  readonly #parsed = new Map<string, { readonly stamp: string; readonly schema: Promise<PackageSchema> }>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** With a `version`, only a stored schema of that version will do. */
  async get(name: string, version?: string): Promise<PackageSchema | undefined> {
    if (this.overrides.has(name)) return this.overrides.get(name);
    if (name === BUILT_IN && version === undefined) return builtIn();
    const stored = (await this.#store.get(schemaSummaryKey(name))) as StoredSummary | undefined;
    if (!stored || (version !== undefined && withoutV(stored.summary.version ?? "") !== withoutV(version)))
      return undefined;
    const known = this.#parsed.get(name);
    if (known?.stamp === stored.stamp) return known.schema;
    const schema = this.file(name).then((file) => parse(file ?? ""));
    this.#parsed.set(name, { stamp: stored.stamp, schema });
    schema.catch(() => this.#parsed.delete(name));
    return schema;
  }

  file(name: string): Promise<string | Uint8Array | undefined> {
    return this.#store.get(schemaFileKey(name)) as Promise<string | Uint8Array | undefined>;
  }

  /** Takes the place of the package's stored schema. */
  async add(file: string | Uint8Array, parsed?: PackageSchema): Promise<PackageSummary> {
    const schema = parsed ?? (await parse(file));
    refuseBuiltIn(schema.name);
    const stored: StoredSummary = { summary: summaryOf(schema), stamp: randomHex(8) };
    await this.#store.commit([
      { key: schemaSummaryKey(schema.name), value: stored },
      // Storing a view would store the whole of its buffer.
      { key: schemaFileKey(schema.name), value: typeof file === "string" ? file : new Uint8Array(file) },
    ]);
    this.#parsed.set(schema.name, { stamp: stored.stamp, schema: Promise.resolve(schema) });
    return stored.summary;
  }

  async override(file: string | Uint8Array): Promise<PackageSummary> {
    const schema = await parse(file);
    this.overrides.set(schema.name, schema);
    return summaryOf(schema);
  }

  forget(): void {
    this.overrides.clear();
    this.#parsed.clear();
  }

  async list(): Promise<PackageSummary[]> {
    const stored = await this.#store.scan(under(SCHEMAS));
    return [summaryOf(await builtIn()), ...stored.map(([, value]) => (value as StoredSummary).summary)];
  }

  async remove(name: string): Promise<void> {
    refuseBuiltIn(name);
    await this.#store.commit([{ remove: only(schemaSummaryKey(name)) }, { remove: only(schemaFileKey(name)) }]);
    this.#parsed.delete(name);
  }
}
