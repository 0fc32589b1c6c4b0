format: 1
title: Components, and moving into one
summary: A new parent is a new URN, so tidying up can delete things.
text: |
  A **component** is a class that groups resources. It has no object in the cloud. Its children name it as their
  `parent`.

  A parent's type is part of its child's URN. This database was deployed at the top of the program, and holds the shop's
  orders. Someone has now moved it into a component, and kept its name.
program: |
  name: shop
  runtime: nodejs
files:
  index.ts: |
    import * as demo from "@pulumi/demo";

    new demo.Database("orders", { storageGb: 100 });
setup:
  - run: deploy
  - program: |
      import * as pulumi from "@pulumi/pulumi";
      import * as demo from "@pulumi/demo";

      class Storage extends pulumi.ComponentResource {
        constructor(name: string) {
          super("shop:index:Storage", name);
          new demo.Database("orders", { storageGb: 100 }, { parent: this });
        }
      }

      new Storage("storage");
task: |
  Deploy the component without losing the orders. Beside `parent`, an alias can say where a resource was before:
  `aliases: [{ parent: pulumi.rootStackResource }]` is the top of the program.
check:
  - say: "`orders` is a child of `storage`"
    state: { resource: orders, parent: storage }
  - say: It is still the same object
    state: { resource: orders, object: kept }
wrong:
  - say: The engine took the moved database for a new one. It made an empty one, and deleted the one with the orders.
    final: true
    when:
      - ran: { resource: orders, op: delete }
    actions:
      - run: deploy
  - say: The orders are safe, but the database is not in the component. Only `parent` puts it there.
    when:
      - state: { resource: storage }
      - state: { resource: orders, parent: storage }
        not: true
    actions:
      - edit: { find: ", { parent: this }", replace: "" }
      - run: deploy
hint: Select the `orders` that is to be created, and the plan offers to add an alias for you.
solution:
  text: |
    Give the database these options, and deploy.

    ```
    { parent: this, aliases: [{ parent: pulumi.rootStackResource }] }
    ```
  actions:
    - edit: { find: "parent: this", replace: "parent: this, aliases: [{ parent: pulumi.rootStackResource }]" }
    - run: deploy
takeaway: |
  The same goes for changing a component's type, and for moving a resource out of one. After a refactoring, a plan
  should change the state only.
