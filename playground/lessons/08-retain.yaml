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
task: Take `archive` out of the program and out of the state, and leave the bucket in the cloud.
check:
  - say: A deployment removes `archive`
    ran: { operation: deploy, resource: archive, op: delete }
  - say: The bucket is still in the cloud
    cloud: { type: "demo:index:Bucket", properties: { name: shop-archive } }
  - say: Nothing more is planned
    plan: { empty: true }
hint: Like `protect`, the option counts only once it is in the state. Deploy it before you remove the resource.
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
