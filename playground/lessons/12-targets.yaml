format: 1
title: Targets
summary: Deploy part of a plan, and leave the rest for later.
text: |
  With **targets**, the engine still runs the whole program, but changes only the resources that you name. It skips
  every other one, and keeps its old record in the state.

  The shop is slow, and `web` needs its larger size now. But the program also holds a colleague's unfinished work, which
  would replace the database.
program: |
  name: shop
  runtime: yaml
  resources:
    db:
      type: demo:Database
      properties:
        engine: postgres
    web:
      type: demo:Server
      properties:
        size: small
setup:
  - run: deploy
  - edit: { find: "engine: postgres", replace: "engine: mysql # was postgres" }
  - edit: { find: "size: small", replace: "size: large # was small" }
task: |
  Resize `web` without editing the program, and without touching `db`. A resource that you select in the plan has a
  **Target** button.
check:
  - say: A deployment of this very program resizes `web`
    ran: { operation: deploy, resource: web, op: update, edited: false }
  - say: "`db` is the same object"
    state: { resource: db, object: kept }
  - say: The replacement of `db` is still to come
    plan: { resource: db, op: replace }
wrong:
  - say: You deployed an edited program. Undoing a colleague's work for one run is what targets save you from.
    final: true
    when:
      - ran: { operation: deploy, resource: web, op: update, edited: true }
    actions:
      - edit: { find: "engine: mysql", replace: "engine: postgres" }
      - run: deploy
      - edit: { find: "engine: postgres", replace: "engine: mysql" }
  - say: The unfinished work was deployed too, and it replaced the database.
    final: true
    when:
      - state: { resource: db, object: new }
    actions:
      - run: deploy
  - say: You resized the server by hand. The task is to deploy a part of the plan.
    final: true
    when:
      - byHand: { cloud: true }
    actions:
      - change: { resource: web, properties: { size: large } }
      - run: refresh
hint: Target `web`, see that the plan skips `db`, and deploy.
solution:
  text: Target `web`. The plan now shows `db` as skipped. Deploy.
  actions:
    - run: deploy
      targets: [web]
takeaway: |
  The state now matches no version of the program that anyone wrote. Targets are for emergencies, and a full deployment
  should follow.
