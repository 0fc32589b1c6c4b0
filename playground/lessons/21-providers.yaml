format: 1
title: Explicit providers
summary: Which account or region a resource lands in, and how that is passed down.
text: |
  Every resource is made by a **provider**, which holds the account and the region. Unless you name one, it is the
  default provider, which the stack's config sets up.

  A component takes `providers`, and hands them to its **children**. A resource that is only made inside the class, with
  no `parent`, is no child. It falls back to the default provider, and nothing warns you.
program: |
  name: shop
  runtime: nodejs
files:
  index.ts: |
    import * as pulumi from "@pulumi/pulumi";
    import * as demo from "@pulumi/demo";

    class Backup extends pulumi.ComponentResource {
      constructor(name: string, options: pulumi.ComponentResourceOptions) {
        super("shop:index:Backup", name, {}, options);
        new demo.Bucket("copy", { versioning: true });
      }
    }

    const south = new demo.Provider("south", { region: "south" });

    new demo.Bucket("files");
    new Backup("backup", { providers: [south] });
task: |
  The backup must be made by the provider `south`, away from `files`. Open the **Graph**, and see that `copy` has no arrow
  from it. Mend the component, so that it uses whichever provider it is given, and deploy.
check:
  - say: "`south` makes `copy`"
    state: { resource: copy, provider: south }
  - say: "`copy` is a child of `backup`"
    state: { resource: copy, parent: backup }
  - say: "`files` is deployed too"
    state: { resource: files }
wrong:
  - say: "`south` makes `files` as well, so the backup is in the same place as what it backs up."
    when:
      - state: { resource: files, provider: south }
    actions:
      - edit: { find: "{ versioning: true }", replace: "{ versioning: true }, { parent: this }" }
      - edit: { find: '"files"', replace: '"files", {}, { provider: south }' }
      - run: deploy
  - say: That works for this one use. A component that names a provider itself ignores the one that it is given.
    when:
      - state: { resource: copy, provider: south }
      - program: { has: "provider: south" }
      # The component itself may be given its one provider in that way.
      - program: { lacks: '"backup", { provider: south' }
    actions:
      - edit: { find: "{ versioning: true }", replace: "{ versioning: true }, { parent: this, provider: south }" }
      - run: deploy
  - say: The default provider made `copy`. The component was given `south`, but `copy` is not its child.
    when:
      - state: { resource: copy }
      - state: { resource: copy, provider: south }
        not: true
    actions:
      - run: deploy
hint: "A resource's third argument is its options. `{ parent: this }` makes it a child."
solution:
  text: |
    Change the bucket in the component to this, and deploy.

    ```
    new demo.Bucket("copy", { versioning: true }, { parent: this });
    ```
  actions:
    - edit: { find: "{ versioning: true }", replace: "{ versioning: true }, { parent: this }" }
    - run: deploy
takeaway: |
  Now change the `region` of `south`, and read the plan. A provider that moves is replaced, and so is all that it made.
