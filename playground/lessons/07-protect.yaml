format: 1
title: Protect
summary: A lock in the state that turns a delete into an error.
text: |
  The engine refuses to delete or replace a resource that has the option `protect`.

  The lock is kept in the **state**. It has to be: a resource is deleted when it leaves the program, and then the
  program has nothing left to say about it.
program: |
  name: shop
  runtime: yaml
  resources:
    db:
      type: demo:Database
      options:
        protect: true
setup:
  - run: deploy
task: |
  Press **Destroy**, and see it refused. Then suppose that you really mean it, and have the engine delete the database.
check:
  - say: A run is refused because of the lock
    ran: { status: failed, error: protected }
  - say: A later run deletes `db`
    ran: { resource: db, op: delete }
  - say: The cloud has no database
    cloud: { type: "demo:index:Database", count: 0 }
wrong:
  - say: You changed the cloud by hand. The lock stops only the engine, and the task is to have the engine delete it.
    final: true
    when:
      - byHand: { cloud: true }
    actions:
      - run: destroy
        fails: true
      - remove: db
  - say: The state has forgotten `db`, but the database still exists, and now nothing manages it.
    final: true
    when:
      - state: { resource: db, exists: false }
      - cloud: { type: "demo:index:Database" }
    actions:
      - edit: { find: "protect: true", replace: "protect: false" }
      - run: deploy
      - forget: db
  - say: You lifted the lock before you had seen it work. Press **Destroy** first.
    final: true
    when:
      - ran: { resource: db, op: delete }
      - never: { error: protected }
    actions:
      - edit: { find: "protect: true", replace: "protect: false" }
      - run: deploy
      - run: destroy
  - say: The program has lifted the lock, but the state still holds it. Deploy that edit first.
    when:
      - ran: { operation: destroy, error: protected, edited: true }
      - state: { resource: db, protect: true }
    actions:
      - edit: { find: "protect: true", replace: "protect: false" }
      - run: destroy
        fails: true
hint: Editing the program does not edit the state. It takes one run to lift the lock, and another to delete.
solution:
  text: "After the refusal, set `protect: false` and deploy. Then destroy."
  actions:
    - run: destroy
      fails: true
    - edit: { find: "protect: true", replace: "protect: false" }
    - run: deploy
    - run: destroy
takeaway: No single slip can delete a protected resource, because it always takes two deliberate steps.
