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
  Press **Destroy**, and see it refused. Then suppose that you really mean it, and get rid of the database.
check:
  - say: A run is refused because of the lock
    ran: { status: failed, error: protected }
  - say: The cloud has no database
    cloud: { type: "demo:index:Database", count: 0 }
  - say: The state has no `db`
    state: { resource: db, exists: false }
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
