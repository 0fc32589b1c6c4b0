format: 1
title: Outputs and apply
summary: A resource's property is a value still to come, and no string.
text: |
  `new demo.Server(…)` returns at once, long before there is a server. So `web.ip` cannot be a string. It is an
  **Output**: a value still to come, which also remembers the resource that it comes from.

  A resource takes an Output as it is. To compute with one, give a function to its `apply`, which calls it once the value
  is known and returns another Output. `pulumi.interpolate`, written before a template string, does the same for text.
program: |
  name: shop
  runtime: nodejs
files:
  index.ts: |
    import * as pulumi from "@pulumi/pulumi";
    import * as demo from "@pulumi/demo";

    const web = new demo.Server("web");
    const files = new demo.Bucket("files");

    new demo.BucketObject("note", {
      bucket: files.name,
      key: "address.txt",
      content: `The shop is at ${web.ip}`,
    });
setup:
  - run: deploy
task: |
  Open `note` in the state, and read what its `content` has become. Make it say “The shop is at” and the server's
  address, and deploy.
check:
  - say: "The `content` of `note` has the server's address, and depends on `web`"
    state: { resource: note, takes: { content: web.ip } }
  - say: The words before it are still there
    program: { has: The shop is at }
wrong:
  - say: The `content` does not come from `web`. Joining an Output to a string loses it, and a typed address goes stale.
    when:
      - ran: { operation: deploy, status: succeeded }
      - state: { resource: note, takes: { content: web.ip } }
        not: true
    actions:
      - edit: { find: "`The shop is at ${web.ip}`", replace: '"The shop is at " + web.ip' }
      - run: deploy
  - say: That is the address alone. The task is to compute a text from it.
    when:
      - state: { resource: note, takes: { content: web.ip } }
      - program: { lacks: The shop is at }
    actions:
      - edit: { find: "`The shop is at ${web.ip}`", replace: web.ip }
      - run: deploy
hint: Write `pulumi.interpolate` just before the first backtick.
solution:
  text: |
    Either of these does it.

    ```
    content: pulumi.interpolate`The shop is at ${web.ip}`,
    content: web.ip.apply((ip) => `The shop is at ${ip}`),
    ```
  actions:
    - edit: { find: "content: `", replace: "content: pulumi.interpolate`" }
    - run: deploy
takeaway: |
  Look at the graph: `note` now has an arrow from `web`. An Output carries the dependency along with the value, which is
  how the engine knows the order.
