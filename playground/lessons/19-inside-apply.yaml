format: 1
title: A resource inside apply
summary: Why a plan can announce a delete that never happens.
text: |
  A function that you give to `apply` runs only when the value is known. In a preview, the outputs of a resource that is
  about to be made are not, so the function does not run at all.

  The engine sees only what the program declares. This program is deployed, and makes its DNS record inside an `apply`.
  Now the server has a new image.
program: |
  name: shop
  runtime: nodejs
files:
  index.ts: |
    import * as demo from "@pulumi/demo";

    const web = new demo.Server("web", { image: "linux-12" });

    web.ip.apply((ip) => {
      new demo.DnsRecord("dns", { name: "www", target: ip });
    });
setup:
  - run: deploy
  - edit: { find: '"linux-12" });', replace: '"linux-13" }); // was linux-12' }
predict:
  question: A new image replaces a server, and a record's `target` can change in place. What does the plan say of each?
  resources: [web, dns]
task: |
  Make the plan tell the truth. Declare `dns` outside the `apply`, and give it the Output itself as its `target`. Then
  deploy.
check:
  - say: "`web` is replaced"
    state: { resource: web, object: new }
  - say: "`dns` is the same record, and depends on `web`"
    state: { resource: dns, object: kept, takes: { target: web.ip } }
  - say: The program needs no `apply`
    program: { lacks: .apply( }
  - say: Nothing more is planned
    plan: { empty: true }
wrong:
  - say: The record is gone, and with it the shop's name. It has to stay in the program.
    final: true
    when:
      - ran: { resource: dns, op: delete }
    actions:
      - edit:
          {
            find: "web.ip.apply((ip) => {\n  new demo.DnsRecord(\"dns\", { name: \"www\", target: ip });\n});",
            replace: "",
          }
      - run: deploy
  - say: The plan said “delete”, and the run updated. It went well this time, but the next plan will mislead as this one did.
    when:
      - state: { resource: web, object: new }
      - program: { has: .apply( }
    actions:
      - run: deploy
hint: "A resource's inputs take Outputs: `target: web.ip`."
solution:
  text: |
    Replace the `apply` with this, and deploy.

    ```
    new demo.DnsRecord("dns", { name: "www", target: web.ip });
    ```
  actions:
    - edit:
        find: "web.ip.apply((ip) => {\n  new demo.DnsRecord(\"dns\", { name: \"www\", target: ip });\n});"
        replace: 'new demo.DnsRecord("dns", { name: "www", target: web.ip });'
    - run: deploy
takeaway: |
  Use `apply` to compute values, and declare resources outside it. A resource inside one is missing from the plan just
  when something changes, and a run that is held to that plan refuses it.
