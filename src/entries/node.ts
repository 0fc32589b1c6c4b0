// `stackstep/node`: what a Node host can give to `createEngine`.
export type { StackBackend } from "../backend/handle.ts";
export { type BucketOptions, bucket } from "../node/blobs/backend.ts";
export { type StateFileOptions, stateFile } from "../node/state-file/backend.ts";
