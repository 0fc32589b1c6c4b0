import { describeProviderContract, RUN } from "../providers/contract.ts";
import { NOTE, startStandIn } from "./stand-in.ts";
import { hostOf } from "./support.ts";

for (const protocol of [5, 6]) {
  describeProviderContract(
    `a Terraform provider of protocol ${protocol}`,
    async () =>
      hostOf({ terraform: { notes: (await startStandIn(protocol)).path } }).load({ name: "notes" }, RUN, () => {}),
    { type: NOTE, inputs: { title: "a", text: "b" }, updatable: "text", replacing: "title", required: "title" },
  );
}
