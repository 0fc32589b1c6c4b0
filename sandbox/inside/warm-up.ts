// What a spare sandbox does while it waits. Nothing here depends on a project, or runs code that reads its settings.
import { type FetchedPart, MAIN_PART } from "../protocol.ts";
import { openPart, unpack } from "./install/services.ts";
import { parseAhead } from "./modules/loader.ts";
import { SDK, unpackedAhead } from "./modules/resolve.ts";
import { rehearseUntilStopped } from "./rehearsals.ts";
import { sdkModule } from "./sdk/adapt.ts";

export async function warmUp(parts: readonly FetchedPart[]): Promise<void> {
  for (const fetched of parts) {
    const pack = await openPart(fetched);
    // Of a service, a program loads its index and the few classes that it names.
    const isLoaded = (file: string) => file.endsWith(fetched.part === MAIN_PART ? ".js" : "/index.js");
    for (const [file, text] of Object.entries(pack.files))
      if (isLoaded(file)) parseAhead(`/node_modules/${file}`, text);
    if (fetched.name !== SDK) continue;
    unpackedAhead.add(`/node_modules/${SDK}`);
    unpack(pack);
    for (const messages of ["resource", "provider", "engine", "callback"]) sdkModule(`proto/${messages}_pb`);
  }
  if (unpackedAhead.size > 0) void rehearseUntilStopped();
}
