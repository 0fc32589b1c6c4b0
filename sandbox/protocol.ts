// What the page, the sandbox's frame and the worker inside it say to each other, and the files that a site serves.
import type { SchemaExcerpt } from "../src/api/schemas.ts";
import type { ErrorCode } from "../src/model/errors.ts";
import type { RunInfo } from "../src/ports/program.ts";
import type { Reads } from "../src/program/nodejs/reads/graph.ts";
import type { CallOutcome } from "../src/rpc/monitor/bytes.ts";

/** Changes whenever a page could not use the files of another release. */
export const PROTOCOL = 2;

/** `index.json`. A package's part is one of its services, such as `s3`, or `MAIN_PART`. */
export interface Manifest {
  readonly protocol: number;
  /** The path of TypeScript's compiler, as a gzipped script. */
  readonly compiler: string;
  readonly packages: Readonly<Record<string, { readonly version: string; readonly services: readonly string[] }>>;
}

export const MAIN_PART = "main";
export const partPath = (name: string, version: string, part: string) => `${name}/${version}/${part}.pack`;

/** A `.pack` file is this, as gzipped JSON. */
export interface Pack {
  /** By their path under node_modules. */
  readonly files: Readonly<Record<string, string>>;
  /** The other services that these files use. */
  readonly needs: readonly string[];
}

export interface FetchedPart {
  readonly name: string;
  readonly part: string;
  readonly blob: Blob;
}

export const unzipped = (blob: Blob): Promise<string> =>
  new Response(blob.stream().pipeThrough(new DecompressionStream("gzip"))).text();

export type Files = Readonly<Record<string, string | Uint8Array>>;

/** In one of the project's files. */
export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column?: number | undefined;
}

export interface Problem {
  readonly severity: "error" | "warning";
  readonly code: ErrorCode;
  readonly message: string;
  readonly place?: Place | undefined;
}

export interface Wanted {
  readonly name: string;
  /** A version, a range or a tag. */
  readonly range: string;
  /** From the project's lock file. */
  readonly integrity?: string | undefined;
}

export type Download = { readonly tarball: Blob } | { readonly refusal: string };

/** Lent for one call, which ends before any of the project's code runs. */
export interface Supplier {
  readonly manifest: Manifest;
  fetchPart(name: string, part: string): Promise<Blob>;
  fetchCompiler(): Promise<Blob>;
  download(wanted: readonly Wanted[]): Promise<readonly Download[]>;
  getSchema(name: string, tokens?: readonly string[]): Promise<SchemaExcerpt | undefined>;
}

export interface Sources {
  readonly files: Files;
  readonly tarballs: readonly Blob[];
}

export interface RunSettings {
  readonly run: RunInfo;
  readonly simulated: boolean;
  readonly placeholders: boolean;
  readonly env: Readonly<Record<string, string>>;
  readonly busySeconds: number;
  readonly waitSeconds: number;
  readonly resources: number;
}

/** How many of a run's messages are shown. */
export const MAX_MESSAGES = 5000;

/** All that a program can reach. */
export interface Outside {
  /** A call of Pulumi's protocol. `packs` are the services that the answer refers to, if they are not loaded yet. */
  call(path: string, request: Uint8Array, place?: Place): Promise<CallOutcome & { readonly packs?: readonly Blob[] }>;
  print(line: string, stream: "stdout" | "stderr"): void;
  report(problem: Problem): void;
}

/** The worker inside the sandbox. Once `run` is called, its answers may be the program's. */
export interface Inside {
  ping(): void;
  /** Does ahead of time what a run with these parts will need. It is told nothing of any project. */
  warmUp(parts: readonly FetchedPart[]): Promise<void>;
  prepare(sources: Sources, supplier: Supplier): Promise<void>;
  /** Of the packages that are not built in, by their path under node_modules. */
  declarations(sources: Sources, supplier: Supplier): Promise<Record<string, string>>;
  /** How the prepared project uses its values. It is asked before any of its code runs. */
  reads(): Reads;
  /** Resolves to whether the program succeeded. */
  run(settings: RunSettings, outside: Outside): Promise<boolean>;
  invokeCallback(token: string, request: Uint8Array): Promise<Uint8Array>;
  readFile(path: string): Uint8Array | undefined;
  listFolder(path: string): readonly string[] | undefined;
}

/** The worker says this to its frame during long work, or else a `Problem` that ends it. */
export const WORKING = "working";

/** On the frame's own port. It answers every message with "alive". */
export type FromFrame =
  { readonly kind: "alive" | typeof WORKING } | { readonly kind: "stop"; readonly problem: Problem };
