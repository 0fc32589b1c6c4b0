format: 1
title: Holding a run to its plan
summary: Make sure that what runs is what was reviewed.
text: |
  A deployment does not replay its preview. It plans afresh, so if the program has changed since the review, it does
  things that no one has seen.

  A **saved plan** closes that gap. A run that is held to one may do less than the plan said, but it refuses any step
  outside it, before making that step.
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
  - edit: { find: "size: small", replace: "size: medium # was small" }
task: |
  The plan resizes `web`, and you approve: press **Save plan**. Now slip in a change, by setting the `engine` of `db` to
  `mysql`, and deploy. Then undo that, and deploy what was approved.
check:
  - say: The saved plan refuses the extra change
    ran: { held: true, error: plan-violation }
  - say: A run that is held to the plan succeeds
    ran: { held: true, status: succeeded }
  - say: "`web` is `medium`"
    state: { resource: web, properties: { size: medium } }
  - say: "`db` is the same object"
    state: { resource: db, object: kept }
wrong:
  - say: The database was replaced. A plan guards only against what comes after it, so save it before you edit.
    final: true
    when:
      - state: { resource: db, object: new }
    actions:
      - edit: { find: "engine: postgres", replace: "engine: mysql" }
      - run: save-plan
      - run: deploy
  - say: "`web` was resized by a run that was held to no plan. Press **Save plan** first."
    final: true
    when:
      - ran: { held: false, resource: web, op: update }
    actions:
      - run: deploy
  - say: That deployed what was approved, before you had seen the plan refuse anything. Slip in the change first.
    final: true
    when:
      - ran: { held: true, status: succeeded }
      - never: { error: plan-violation }
    actions:
      - run: save-plan
      - run: deploy
hint: Save the plan before you edit. It stays in force until a deployment succeeds.
solution:
  text: Save the plan, set `engine` to `mysql`, and deploy. Set it back to `postgres`, and deploy again.
  actions:
    - run: save-plan
    - edit: { find: "engine: postgres", replace: "engine: mysql" }
    - run: deploy
      fails: true
    - edit: { find: "engine: mysql", replace: "engine: postgres" }
    - run: deploy
takeaway: The playground does this for you on real providers. The plan that you confirm is the one that the run is held to.
