// From an engine's `backend` option to the backend that it names.
import { openBackend, type StackBackend } from "../backend/handle.ts";
import type { Backend, BackendContext } from "../backend/port.ts";

export const backendFor = (given: StackBackend, context: BackendContext): Backend => openBackend(given, context);
