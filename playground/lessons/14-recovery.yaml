format: 1
title: Pulling the plug
summary: How the journal keeps track of an object when the engine dies halfway.
text: |
  The worst moment to die is just after the cloud has made an object, and before the engine has recorded its ID. The
  object exists, costs money, and is in no state.

  So the engine writes an **intent** in its journal before each call that changes something, and the **outcome** after
  it. An intent with no outcome is a **pending operation**. The engine never repeats a pending create by itself, since
  that could make a second object.
program: |
  name: shop
  runtime: yaml
  resources:
    db:
      type: demo:Database
    web:
      type: demo:Server
      properties:
        env:
          DB_HOST: ${db.host}
task: |
  Tick **Step through** and deploy. Press **Next call** until `db` is in the cloud but not yet in the state, and then
  **Pull the plug**. Answer the question that appears, and finish the deployment.
check:
  - say: The plug is pulled
    ran: { operation: deploy, status: interrupted }
  - say: The pending operation is settled
    ran: { operation: recover, status: succeeded }
  - say: The cloud has exactly one database
    cloud: { type: "demo:index:Database", count: 1 }
  - say: "`web` is deployed, and uses that database"
    state: { resource: web, takes: { env.DB_HOST: db.host } }
  - say: Nothing is left to do
    plan: { empty: true }
wrong:
  - say: The cloud has a database that the state does not. You said that it was never made, and now nothing manages it.
    final: true
    when:
      - cloud: { type: "demo:index:Database" }
      - state: { resource: db, exists: false }
      - pending: 0
    actions:
      - run: deploy
        crashAfter: { call: create, resource: db }
      - drop: db
      - program: "name: shop\nruntime: yaml\n"
      - run: deploy
  - say: A run made `db` from start to end, so there was nothing to adopt. Pull the plug once the cloud has it.
    final: true
    when:
      - ran: { resource: db, op: create }
    actions:
      - run: deploy
  - say: The plug was pulled too late, when the state had `db` already.
    final: true
    when:
      - state: { resource: db }
      - never: { operation: recover }
    actions:
      - run: deploy
        crashAfter: { call: create, resource: web }
  - say: You deleted the database that you had just rescued.
    final: true
    when:
      - ran: { resource: db, op: delete }
    actions:
      - run: deploy
        crashAfter: { call: create, resource: db }
      - adopt: db
      - program: "name: shop\nruntime: yaml\n"
      - run: deploy
  - say: You changed the cloud by hand. A database that was made can be adopted as it is.
    final: true
    when:
      - byHand: { cloud: true }
    actions:
      - run: deploy
        crashAfter: { call: create, resource: db }
      - remove: db
hint: Stop when the list of calls shows the answer to Create. After the crash, **adopt** the object by its ID.
solution:
  text: Pull the plug on the answer to Create for `db`. Press **Adopt it**, and deploy.
  actions:
    - run: deploy
      crashAfter: { call: create, resource: db }
    - adopt: db
    - run: deploy
takeaway: |
  Reset, and pull the plug one moment earlier. The journal looks just the same, but the cloud has no database. That is
  why someone has to look.
