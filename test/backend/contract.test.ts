// The backend contract on each backend. A new one adds an entry to `places`.
import "fake-indexeddb/auto";
import { describe, onTestFinished } from "vitest";
import { bucketBackend } from "../../src/backend/bucket/backend.ts";
import { openBackend } from "../../src/backend/handle.ts";
import { stateFile } from "../../src/node/state-file/backend.ts";
import { databaseBackend } from "../../src/store/backend.ts";
import { indexedDbDatabase, memoryDatabase } from "../../src/store/database.ts";
import { keyringOf } from "../../src/store/keyring.ts";
import { project } from "../cli/support.ts";
import { backendContract, context, historyLimit, keys } from "./contract.ts";
import { memoryBlobs } from "./memory-blobs.ts";

const onDatabase = (database) => databaseBackend(database, keyringOf(database, keys), historyLimit);

const places = {
  memory() {
    const database = memoryDatabase();
    return async () => onDatabase(database);
  },
  IndexedDB() {
    const namespace = crypto.randomUUID();
    return async () => {
      const database = await indexedDbDatabase(namespace);
      onTestFinished(() => database.channel.close());
      return onDatabase(database);
    };
  },
  "a bucket"() {
    const { connect } = memoryBlobs();
    return async () => bucketBackend({ blobs: connect(), user: "ann", host: "test" }, context());
  },
  "a state file"() {
    const { state } = project();
    return async () => openBackend(await stateFile(state, { onWarning() {} }), context());
  },
};

describe.each(Object.entries(places))("the backend contract: %s", (_, makePlace) => backendContract(makePlace));
