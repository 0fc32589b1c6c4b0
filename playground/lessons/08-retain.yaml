format: 1
title: Retain on delete
summary: Let go of a resource, and leave its object standing.
text: |
  A delete has two halves: the provider removes the object, and the engine forgets it. With the option `retainOnDelete`
  the engine skips the first half.

  The `archive` bucket now belongs to another team. It has to leave this stack, and it must survive.
program: |
  name: shop
  runtime: yaml
  resources:
    web:
      type: demo:Server
    archive:
      type: demo:Bucket
      properties:
        name: shop-archive
setup:
  - run: deploy
task: |
  Have a deployment take `archive` out of the state, and leave the bucket in the cloud. The engine reads the option from
  the state, so `retainOnDelete: true` has to be deployed first.
check:
  - say: A deployment removes `archive`
    ran: { operation: deploy, resource: archive, op: delete }
  - say: The bucket is still in the cloud
    cloud: { type: "demo:index:Bucket", properties: { name: shop-archive } }
  - say: Nothing more is planned
    plan: { empty: true }
wrong:
  - say: The bucket is gone, with all that it held. The state did not have `retainOnDelete` when it was deleted.
    final: true
    when:
      - cloud: { type: "demo:index:Bucket", properties: { name: shop-archive }, count: 0 }
    actions:
      - edit: { find: "  archive:\n    type: demo:Bucket\n    properties:\n      name: shop-archive\n", replace: "" }
      - run: deploy
  - say: Forgetting it by hand works for this one stack. The option does the same for every stack that runs the program.
    final: true
    when:
      - state: { resource: archive, exists: false }
      - never: { resource: archive, op: delete }
    actions:
      - forget: archive
  - say: The bucket is safe, but that destroyed the whole stack. A deployment can let go of `archive` alone.
    final: true
    when:
      - ran: { operation: destroy, resource: archive, op: delete }
    actions:
      - edit:
          { find: "name: shop-archive\n", replace: "name: shop-archive\n    options:\n      retainOnDelete: true\n" }
      - run: deploy
      - run: destroy
hint: Put the option under `options`, and deploy. Then remove the resource from the program, and deploy again.
solution:
  text: "Give `archive` the option `retainOnDelete: true`, and deploy. Then remove it from the program, and deploy again."
  actions:
    - edit:
        find: "    type: demo:Bucket\n"
        replace: "    type: demo:Bucket\n    options:\n      retainOnDelete: true\n"
    - run: deploy
    - program: |
        name: shop
        runtime: yaml
        resources:
          web:
            type: demo:Server
    - run: deploy
takeaway: The plan said "delete", but the last run has no Delete call. The other team can now import the bucket.
