format: 1
title: Update or replace
summary: Some properties change in place. Others need a new object.
text: |
  When a resource's inputs change, the engine asks its provider one question, called **Diff**: can you make this
  change to the object that you have?

  If it can, the step is an **update**. If even one property cannot change in place, the step is a **replace**: a new
  object, with a new ID and new addresses. These three servers are deployed, and the comments show today's edits.
program: |
  name: shop
  runtime: yaml
  resources:
    web:
      type: demo:Server
      properties:
        image: linux-12
        size: small
    api:
      type: demo:Server
      properties:
        size: small
    worker:
      type: demo:Server
      properties:
        size: small
setup:
  - run: deploy
  - edit:
      find: "image: linux-12\n      size: small"
      replace: "image: linux-13 # was linux-12\n      size: large # was small"
  - edit: { find: "size: small", replace: "size: medium # was small" }
predict:
  question: A server can be resized, but it boots from one image all its life. What happens to each?
  resources: [web, api, worker]
task: |
  Customers have the address of `web`, so it must not be replaced today. Undo only the edit that replaces it, and
  deploy.
check:
  - say: "`web` is `large`, and is still the same object"
    state: { resource: web, properties: { size: large }, object: kept }
  - say: "`api` is `medium`"
    state: { resource: api, properties: { size: medium } }
wrong:
  - say: The new `image` replaced `web`, and its address went with the old object.
    final: true
    when:
      - state: { resource: web, object: new }
    actions:
      - run: deploy
  - say: "`web` is still `small`. A size changes in place, so that edit can stay."
    when:
      - ran: { operation: deploy, status: succeeded }
      - state: { resource: web, properties: { size: small } }
    actions:
      - edit: { find: "linux-13 # was linux-12\n      size: large", replace: "linux-12\n      size: small" }
      - run: deploy
  - say: You changed a server by hand. The task is to have a deployment do it.
    final: true
    when:
      - byHand: { cloud: true }
    actions:
      - change: { resource: web, properties: { size: large } }
      - change: { resource: api, properties: { size: medium } }
      - run: refresh
hint: In the plan, the property that forces the replacement is marked "replaces".
solution:
  text: Set `image` back to `linux-12`. The step of `web` turns into an update as you type. Then deploy.
  actions:
    - edit: { find: "linux-13 # was linux-12", replace: linux-12 }
    - run: deploy
takeaway: |
  The provider decides which properties replace, and the program gives no sign of it. That is why you read the plan.
