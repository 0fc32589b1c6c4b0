// Where each record of a namespace lives. docs/state.md describes what they hold.

/** Numbers are padded, so that keys sort as the numbers do. */
const padded = (number: number) => String(number).padStart(9, "0");

export const DEVICE_KEY = "key";
export const STACKS = "stacks";
export const SCHEMAS = "schemas";

export const stackKey = (project: string, stack: string): string => `${STACKS}/${project}/${stack}`;
export const draftKey = (name: string): string => `drafts/${name}`;
export const schemaSummaryKey = (name: string): string => `${SCHEMAS}/${name}`;
export const schemaFileKey = (name: string): string => `schema-files/${name}`;
export const partKey = (folder: string, part: number): string => `${folder}/${padded(part)}`;

/** The records of one stack lie under its ID, so a rename moves none of them. */
export function stackLayout(id: string) {
  const root = `data/${id}`;
  const log = (version: number) => partKey(`${root}/log`, version);
  const details = (version: number) => partKey(`${root}/details`, version);
  return {
    root,
    head: `${root}/head`,
    settings: `${root}/settings`,
    cloud: `${root}/cloud`,
    cloudStamp: `${root}/cloud-stamp`,
    updates: `${root}/updates`,
    update: (version: number) => partKey(`${root}/updates`, version),
    details,
    program: (version: number) => `${details(version)}/program`,
    events: (version: number) => `${details(version)}/events`,
    // Within an update the journal sorts before the snapshot, so the log is read in the order of its keys.
    log,
    journal: (version: number) => `${log(version)}/journal`,
    checkpoint: (version: number) => `${log(version)}/snapshot`,
  };
}

export type StackLayout = ReturnType<typeof stackLayout>;

export function parseLogKey(key: string): { version: number; checkpoint: boolean; part: number } {
  const [version, kind, part] = key.split("/").slice(-3);
  return { version: Number(version), checkpoint: kind === "snapshot", part: Number(part) };
}
